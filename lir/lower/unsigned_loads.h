#ifndef SUNDA_LIR_LOWER_UNSIGNED_LOADS_H_
#define SUNDA_LIR_LOWER_UNSIGNED_LOADS_H_

#include "lir/lir.h"

namespace sunda::lir {

// Turns a signed load that is only masked, as in `bytes[i] & 0xFF`, into an unsigned one.
void MakeUnsignedLoads(Function& item);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_UNSIGNED_LOADS_H_

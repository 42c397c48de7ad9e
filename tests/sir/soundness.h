// Whether every device must agree with the interpreter on a trial. A random program is made so, but
// a part of one need not be.

#ifndef SUNDA_TESTS_SIR_SOUNDNESS_H_
#define SUNDA_TESTS_SIR_SOUNDNESS_H_

#include "tests/sir/trial.h"

namespace sunda::sir {

// False if the program looks at the bits of what may be a NaN, if an item reads a field that its
// object lacks, or if one item changes what another touches, unless both only add to it. The
// process aborts at an access through null or out of bounds, and the call may never return.
bool IsSound(const Trial& trial);

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_SOUNDNESS_H_

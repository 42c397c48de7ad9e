// Merges an instruction into its only user, where the instruction set can do both at once: an op
// and the choice of its result, a comparison and the logic on its mask, two bitwise ops, or the
// shifts of a rotation.

#ifndef SUNDA_BACKENDS_AMD64_SELECT_COMBINE_H_
#define SUNDA_BACKENDS_AMD64_SELECT_COMBINE_H_

#include "backends/amd64/machine_function.h"

namespace sunda::amd64 {

// The function has no dead code.
void Combine(MachineFunction& machine);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_SELECT_COMBINE_H_

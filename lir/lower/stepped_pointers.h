// Strength reduction: gives a loop's access a pointer that steps, in place of an index that is
// computed anew. A GPU's assembler can then unroll the loop with constant offsets. It cannot do
// this itself, because a 32-bit index might wrap.
//
// Here none does: the access is made in every iteration, so each index is within its array, and two
// such differ by less than 2^31. Only a loop that the assembler unrolls is reduced: in any other, a
// pointer costs more than it saves.

#ifndef SUNDA_LIR_LOWER_STEPPED_POINTERS_H_
#define SUNDA_LIR_LOWER_STEPPED_POINTERS_H_

#include "lir/lir.h"
#include "lir/loops.h"

namespace sunda::lir {

// ptxas unrolls a body of one block, unless that divides or takes a root, which may make a call.
bool AssemblerUnrolls(const Function& item, LoopBounds loop);

// `item` is as lir/lower/lower.h makes it.
void StepPointers(Function& item);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_STEPPED_POINTERS_H_

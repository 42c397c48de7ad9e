// Gives the two sides of a move one register, where their lives do not overlap.
//
// A variable that goes through SSA form comes out as a web of Phis, and the linear scan would treat
// each alone: it could spill some and not others, and copy from one stack slot to the next. Moves
// into and out of a loop stay, so that what is hot can have a register while the rest has none.

#ifndef SUNDA_LIR_ALLOCATE_COALESCE_H_
#define SUNDA_LIR_ALLOCATE_COALESCE_H_

#include "lir/lir.h"

namespace sunda::lir {

void CoalesceMoves(Function& function);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_ALLOCATE_COALESCE_H_

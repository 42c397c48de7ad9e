// Unrolls the short counted loops that ptxas does not: those that can be left midway, and those
// that divide or take a root. A loop of several trips at a time goes first, and the loop as it was
// does the rest.
//
// Registers keep their names from trip to trip, so a way out of the loop serves every copy.
//
// A branch between two loads keeps the second from starting before the first has arrived. So where
// a loop stores nothing and only checks indices that it has loaded, as in x[columns[k]], a check
// predicates the loads that rely on it, and one branch after the last copy leaves the kernel.

#ifndef SUNDA_BACKENDS_PTX_UNROLLED_LOOPS_H_
#define SUNDA_BACKENDS_PTX_UNROLLED_LOOPS_H_

#include "lir/lir.h"

namespace sunda::ptx {

// `item` is as lir/lower/lower.h makes it. Afterwards a load may have a condition in in[3].
// Returns whether it changed anything. See Program::HasUncheckedLoads.
bool UnrollLoops(lir::Function& item, bool has_unchecked_loads);

}  // namespace sunda::ptx

#endif  // SUNDA_BACKENDS_PTX_UNROLLED_LOOPS_H_

// Which loops the phase `step-pointers` prepares for a GPU's assembler.

#ifndef SUNDA_PHASES_LOOPS_STEP_POINTERS_H_
#define SUNDA_PHASES_LOOPS_STEP_POINTERS_H_

#include "graph/graph.h"
#include "phases/launch/prologue_builder.h"

namespace sunda {

// ptxas unrolls a body with no branch, unless that divides or takes a root, which may make a call.
bool AssemblerUnrolls(const StructuredGraph& graph, BlockId header,
                      const LaunchInvariants& invariants);

}  // namespace sunda

#endif  // SUNDA_PHASES_LOOPS_STEP_POINTERS_H_

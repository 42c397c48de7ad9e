// The phases that follow inlining, most in a file of their name. compiler/passes.h has their order.
// A phase returns nothing if it sees that it has nothing to do.

#ifndef SUNDA_PHASES_PHASES_H_
#define SUNDA_PHASES_PHASES_H_

#include <optional>

#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

using PhaseFunction = std::optional<StructuredGraph>(const StructuredGraph&, Compilation&);

PhaseFunction ReplaceObjects;
PhaseFunction EliminateConditions;
PhaseFunction RemoveProvedGuards;
PhaseFunction SeparateArrays;
PhaseFunction ConvertBranches;
PhaseFunction UnrollLoops;
PhaseFunction LowerObjects;
PhaseFunction EliminateLoads;
PhaseFunction HoistFromLoops;
PhaseFunction PromoteToRegisters;
PhaseFunction UnrollAndJam;
PhaseFunction LinkCalls;
PhaseFunction UnrollPartially;
PhaseFunction StepPointers;
PhaseFunction Expand;
PhaseFunction Vectorize;
PhaseFunction NarrowLanes;
PhaseFunction UnrollShortLoops;
PhaseFunction LoopOverItems;

}  // namespace sunda

#endif  // SUNDA_PHASES_PHASES_H_

// The phases that follow inlining, each in the file of its name, and the order in which they run.
// A phase returns nothing if it sees that it has nothing to do.

#ifndef SUNDA_PHASES_PHASES_H_
#define SUNDA_PHASES_PHASES_H_

#include <optional>
#include <string_view>

#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

using PhaseFunction = std::optional<StructuredGraph>(const StructuredGraph&, Compilation&);

PhaseFunction EliminateConditions;
PhaseFunction RemoveProvedGuards;
PhaseFunction SeparateArrays;
PhaseFunction ConvertBranches;
PhaseFunction UnrollLoops;
PhaseFunction EliminateLoads;
PhaseFunction HoistFromLoops;
PhaseFunction Expand;

struct Phase {
  std::string_view name;
  PhaseFunction* run;
};

inline constexpr Phase kPhases[] = {
    {"eliminate-conditions", EliminateConditions},
    {"separate-arrays", SeparateArrays},
    {"remove-proved-guards", RemoveProvedGuards},
    {"convert-branches", ConvertBranches},  // After the guards are gone, when more arms are empty.
    {"unroll-loops", UnrollLoops},
    {"eliminate-loads", EliminateLoads},  // After unrolling, whose copies load the same things.
    {"hoist-from-loops", HoistFromLoops},
    {"expand", Expand},  // Last: what it makes is opaque to the others.
};

}  // namespace sunda

#endif  // SUNDA_PHASES_PHASES_H_

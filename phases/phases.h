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

PhaseFunction ReplaceObjects;
PhaseFunction EliminateConditions;
PhaseFunction RemoveProvedGuards;
PhaseFunction SeparateArrays;
PhaseFunction ConvertBranches;
PhaseFunction UnrollLoops;
PhaseFunction LowerObjects;
PhaseFunction EliminateLoads;
PhaseFunction HoistFromLoops;
PhaseFunction LinkCalls;
PhaseFunction UnrollPartially;
PhaseFunction StepPointers;
PhaseFunction Expand;
PhaseFunction Vectorize;
PhaseFunction UnrollShortLoops;
PhaseFunction LoopOverItems;

struct Phase {
  std::string_view name;
  PhaseFunction* run;
  bool is_for_cpu = false;
};

inline constexpr Phase kPhases[] = {
    {"replace-objects", ReplaceObjects},  // First: the others then see through fields.
    {"eliminate-conditions", EliminateConditions},
    {"separate-arrays", SeparateArrays},
    {"remove-proved-guards", RemoveProvedGuards},
    {"unroll-loops", UnrollLoops},
    {"replace-unrolled-objects", ReplaceObjects},  // Small arrays now have constant indices.
    {"lower-objects", LowerObjects},
    {"eliminate-loads", EliminateLoads},    // After unrolling, whose copies load the same things.
    {"convert-branches", ConvertBranches},  // Once guards and loads are gone, more arms are empty.
    {"hoist-from-loops", HoistFromLoops},
    {"link-calls", LinkCalls},  // Late, since it tangles the loops that have calls.
    {"unroll-partially", UnrollPartially},
    {"step-pointers", StepPointers},
    {"expand", Expand},  // What it makes is opaque to those above.
    {"vectorize", Vectorize, /*is_for_cpu=*/true},
    {"unroll-short-loops", UnrollShortLoops, /*is_for_cpu=*/true},
    {"loop-over-items", LoopOverItems, /*is_for_cpu=*/true},
};

}  // namespace sunda

#endif  // SUNDA_PHASES_PHASES_H_

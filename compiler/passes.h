// The pipeline: every pass that follows inlining, in the order in which they run. A phase makes a
// graph of a graph (phases/phases.h), and a stage works on the LIR (compiler/stages.h).

#ifndef SUNDA_COMPILER_PASSES_H_
#define SUNDA_COMPILER_PASSES_H_

#include <cstdint>
#include <string_view>

#include "compiler/stages.h"
#include "phases/phases.h"

namespace sunda {

struct Pass {
  enum Targets : uint8_t { kAll, kCpu };

  constexpr Pass(std::string_view name, PhaseFunction* phase, Targets targets = kAll)
      : name(name), phase(phase), targets(targets) {}
  constexpr Pass(std::string_view name, StageFunction* stage, Targets targets = kAll)
      : name(name), stage(stage), targets(targets) {}

  std::string_view name;
  PhaseFunction* phase = nullptr;
  StageFunction* stage = nullptr;
  Targets targets;
};

inline constexpr std::string_view kInlinePass = "inline";

inline constexpr Pass kPasses[] = {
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
    {"promote-to-registers", PromoteToRegisters},  // Once a location's row has been hoisted.
    {"unroll-and-jam", UnrollAndJam},              // Once the inner loop has no stores.
    {"link-calls", LinkCalls},                     // Late, since it tangles the loops with calls.
    {"unroll-partially", UnrollPartially},
    {"step-pointers", StepPointers},
    {"expand", Expand},  // What it makes is opaque to those above.

    {"vectorize", Vectorize, Pass::kCpu},
    {"narrow-lanes", NarrowLanes, Pass::kCpu},
    {"unroll-short-loops", UnrollShortLoops, Pass::kCpu},
    {"loop-over-items", LoopOverItems, Pass::kCpu},

    {"lower", LowerToLir},
    {"select", SelectInstructions, Pass::kCpu},
    {"coalesce", CoalesceMoves, Pass::kCpu},
    {"allocate", AllocateRegisters, Pass::kCpu},
    {"emit", EmitCode},
};

}  // namespace sunda

#endif  // SUNDA_COMPILER_PASSES_H_

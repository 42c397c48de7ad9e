#include "backends/amd64/amd64.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "backends/amd64/emitter.h"
#include "backends/amd64/lane_costs.h"
#include "backends/amd64/lane_plan.h"
#include "backends/amd64/selection.h"
#include "base/status.h"
#include "lir/inner_lanes.h"
#include "lir/lanes.h"
#include "lir/lower.h"
#include "lir/unroll.h"

namespace sunda::amd64 {
namespace {

// Of an item that runs alone.
void ImproveLoops(lir::Function& item, KernelInterface& interface) {
  // In a longer body, counting the trips is not where the time goes.
  constexpr size_t kShortBody = 12;
  constexpr int kTrips = 4;
  if (const auto loops = PlanInnerLoops(item); !loops.empty()) {
    item = lir::RunLoopsInLanes(item, loops);
    for (const lir::InnerLoop& loop : loops) {
      if (loop.latch == loop.header + 1) continue;
      interface.branching_lanes = std::max(interface.branching_lanes, loop.lanes);
    }
  }
  if (const auto loops = lir::FindStraightLoops(item, kShortBody); !loops.empty()) {
    item = lir::Unroll(item, loops, kTrips);
  }
}

}  // namespace

absl::StatusOr<Kernel> Generate(const StructuredGraph& graph, int dimensions, int32_t row_length,
                                PrologueBuilder& prologue, const StageCallback& finished,
                                lir::CodeMarks* marks) {
  lir::LoweringOptions options{.dimensions = dimensions,
                               .lanes = dimensions == 0 ? 1 : kLanesPerVector};
  SUNDA_ASSIGN_OR_RETURN(lir::LoweredKernel item, lir::Lower(graph, options, prologue));

  // One lane is the last resort: it suits any control flow, and its spills are smallest.
  const lir::LanePlan best =
      dimensions == 0 ? lir::LanePlan() : PlanLanes(item.function, row_length);
  for (int lanes = best.widest; lanes > 0; lanes = lanes > 1 ? 1 : 0) {
    // Nothing but the exit records depends on the number of lanes.
    if (std::exchange(options.lanes, lanes) != lanes && !item.interface.exits.empty()) {
      SUNDA_ASSIGN_OR_RETURN(item, lir::Lower(graph, options, prologue));
    }
    item.interface.lanes = lanes;
    finished("lower", &item.function);
    if (lanes == 1) ImproveLoops(item.function, item.interface);
    const std::optional<lir::Function> loop =
        lir::RunInLanes(item.function, dimensions, lanes == 1 ? lir::LanePlan() : best);
    finished("lanes", loop ? &*loop : nullptr);
    if (!loop) continue;
    MachineFunction machine = SelectInstructions(*loop);
    finished("select", &machine.function);
    std::optional<Code> code = AllocateAndEmit(machine, marks);
    finished("allocate-and-emit", nullptr);
    if (code) {
      return Kernel{std::move(item.function.name), std::move(code->bytes), code->instruction_bytes,
                    std::move(item.interface)};
    }
  }
  return absl::ResourceExhaustedError(graph.origins().Describe(0) +
                                      ": cannot offload: its values need more than " +
                                      std::to_string(kMaxSpillBytes) + " bytes of stack");
}

}  // namespace sunda::amd64

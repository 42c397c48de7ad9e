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
#include "lir/lower/lower.h"
#include "lir/unroll.h"

namespace sunda::amd64 {
namespace {

// Of an item that runs alone. Gives nothing if it would be the same.
std::optional<lir::Function> ImproveLoops(const lir::Function& item, KernelInterface& interface) {
  // In a longer body, counting the trips is not where the time goes.
  constexpr size_t kShortBody = 12;
  constexpr int kTrips = 4;
  std::optional<lir::Function> better;
  if (const auto loops = PlanInnerLoops(item); !loops.empty()) {
    better = lir::RunLoopsInLanes(item, loops);
    for (const lir::InnerLoop& loop : loops) {
      if (loop.latch == loop.header + 1) continue;
      interface.branching_lanes = std::max(interface.branching_lanes, loop.lanes);
    }
  }
  const lir::Function& latest = better ? *better : item;
  if (const auto loops = lir::FindStraightLoops(latest, kShortBody); !loops.empty()) {
    better = lir::Unroll(latest, loops, kTrips);
  }
  return better;
}

}  // namespace

absl::StatusOr<Kernel> Generate(const StructuredGraph& graph, Level /*level*/, int dimensions,
                                int32_t row_length, PrologueBuilder& prologue,
                                const StageCallback& finished, lir::CodeMarks* marks) {
  lir::LoweringOptions options{.dimensions = dimensions,
                               .lanes = dimensions == 0 ? 1 : kLanesPerVector};
  SUNDA_ASSIGN_OR_RETURN(lir::LoweredKernel item, lir::Lower(graph, options, prologue));

  const auto lower_for = [&](int lanes) -> absl::Status {
    // Nothing but the exit records depends on the number of lanes.
    if (std::exchange(options.lanes, lanes) != lanes && !item.interface.exits.empty()) {
      SUNDA_ASSIGN_OR_RETURN(item, lir::Lower(graph, options, prologue));
    }
    item.interface.lanes = lanes;
    finished("lower", &item.function);
    return absl::OkStatus();
  };
  const auto emit = [&](const lir::Function& function,
                        const lir::LanePlan& plan) -> std::optional<Code> {
    const std::optional<lir::Function> loop = lir::RunInLanes(function, dimensions, plan);
    finished("lanes", loop ? &*loop : nullptr);
    if (!loop) return std::nullopt;
    MachineFunction machine = SelectInstructions(*loop);
    finished("select", &machine.function);
    std::optional<Code> code = AllocateAndEmit(machine, marks);
    finished("allocate-and-emit", nullptr);
    return code;
  };

  std::optional<Code> code;
  const lir::LanePlan best =
      dimensions == 0 ? lir::LanePlan() : PlanLanes(item.function, row_length);
  if (best.widest > 1) {
    SUNDA_RETURN_IF_ERROR(lower_for(best.widest));
    code = emit(item.function, best);
  }
  if (!code) {
    SUNDA_RETURN_IF_ERROR(lower_for(1));
    if (const auto better = ImproveLoops(item.function, item.interface)) code = emit(*better, {});
  }
  // The last resort suits any control flow, and its spills are smallest.
  if (!code) {
    item.interface.branching_lanes = 1;
    code = emit(item.function, {});
  }
  if (code) {
    item.interface.safepoints = std::move(code->safepoints);
    return Kernel{std::move(item.function.name), std::move(code->bytes), code->instruction_bytes,
                  std::move(item.interface)};
  }
  return absl::ResourceExhaustedError(graph.origins().Describe(0) +
                                      ": cannot offload: its values need more than " +
                                      std::to_string(kMaxSpillBytes) + " bytes of stack");
}

}  // namespace sunda::amd64

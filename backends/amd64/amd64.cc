#include "backends/amd64/amd64.h"

#include <optional>
#include <string>
#include <utility>

#include "backends/amd64/emitter.h"
#include "backends/amd64/lane_count.h"
#include "backends/amd64/selection.h"
#include "base/status.h"
#include "lir/inner_lanes.h"
#include "lir/lanes.h"
#include "lir/lower.h"

namespace sunda::amd64 {

absl::StatusOr<Kernel> Generate(const StructuredGraph& graph, int dimensions,
                                PrologueBuilder& prologue, const StageCallback& finished,
                                lir::CodeMarks* marks) {
  lir::LoweringOptions options{.dimensions = dimensions,
                               .lanes = dimensions == 0 ? 1 : kLanesPerVector};
  SUNDA_ASSIGN_OR_RETURN(lir::LoweredKernel item, lir::Lower(graph, options, prologue));

  // One lane is the last resort: it suits any control flow, and its spills are smallest.
  for (int lanes = dimensions == 0 ? 1 : ChooseLaneCount(item.function); lanes > 0;
       lanes = lanes > 1 ? 1 : 0) {
    // Nothing but the exit records depends on the number of lanes.
    if (std::exchange(options.lanes, lanes) != lanes && !item.interface.exits.empty()) {
      SUNDA_ASSIGN_OR_RETURN(item, lir::Lower(graph, options, prologue));
    }
    item.interface.lanes = lanes;
    finished("lower", &item.function);
    if (lanes == 1) {
      if (const auto loops = lir::FindLoopsForLanes(item.function); !loops.empty()) {
        item.function = lir::RunLoopsInLanes(item.function, loops, kLanesPerVector);
      }
    }
    const std::optional<lir::Function> loop =
        lir::RunInLanes(item.function, dimensions, {lanes, kLanesPerVector});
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

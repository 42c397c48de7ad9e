#include "compiler/refusals.h"

#include "absl/strings/str_cat.h"

namespace sunda {

absl::Status Refuse(const StructuredGraph& graph, const Compilation::Refusal& refusal) {
  const Origins& origins = graph.origins();
  return absl::UnimplementedError(origins.Describe(refusal.position) + ": cannot offload: " +
                                  refusal.reason + origins.DescribeCallers(refusal.position));
}

absl::Status RefuseIfEveryItemDeoptimizes(const StructuredGraph& graph) {
  const Node* unsupported = nullptr;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    const Node& end = graph.terminator(block);
    if (end.op == Op::kReturn) return absl::OkStatus();
    if (end.op != Op::kDeoptimize) continue;
    switch (end.exit().cause) {
      case ExitCause::kUninitialized:
      case ExitCause::kUnprofiled:
      case ExitCause::kNeverExecuted:
      case ExitCause::kForced: return absl::OkStatus();
      default: break;
    }
    // The last is the likeliest to be the method's main path, and not a check of its arguments.
    if (end.exit().cause == ExitCause::kUnsupported) unsupported = &end;
  }
  if (unsupported == nullptr) return absl::OkStatus();
  return Refuse(graph, {unsupported->position,
                        "every work item " + graph.origins().reasons[unsupported->exit().reason]});
}

absl::Status RefuseExcess(const StructuredGraph& graph, const std::optional<std::string>& excess) {
  if (!excess) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      graph.origins().Describe(0), ": cannot offload: ", graph.method().name, " ", *excess));
}

}  // namespace sunda

#include "lir/exit_sites.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

namespace sunda::lir {

ExitSite DescribeExit(const StructuredGraph& graph, LaunchInvariants& invariants, NodeId state,
                      ExitCause cause, std::vector<NodeId>& saved) {
  std::unordered_map<NodeId, size_t> slots;
  for (size_t slot = 0; slot < saved.size(); ++slot) slots[saved[slot]] = slot;
  const auto describe = [&](NodeId original, NodeId id) -> FrameValue {
    const Node& node = graph[id];
    if (node.op == Op::kConstant) return {original, node.type, FrameValue::kConstant, node.payload};
    if (invariants.contains(id)) {
      return {original, node.type, FrameValue::kStep, invariants.StepOf(id)};
    }
    const auto [entry, is_new] = slots.try_emplace(id, saved.size());
    if (is_new) saved.push_back(id);
    return {original, node.type, FrameValue::kSlot, entry->second};
  };

  ExitSite site{cause};
  while (state != kNoNode) {
    const ResumePoint& point = graph.origins().resume_points[graph[state].index()];
    if (point.node == kNoNode) break;
    const std::span<const NodeId> inputs = graph.inputs(state);
    ExitFrame& frame = site.frames.emplace_back(ExitFrame{point.method, point.node});
    for (size_t i = 0; i < point.live.size(); ++i) {
      frame.values.push_back(describe(point.live[i], inputs[i]));
    }
    state = inputs.size() > point.live.size() ? inputs.back() : kNoNode;
  }
  std::ranges::reverse(site.frames);
  return site;
}

}  // namespace sunda::lir

#include "phases/states/describe_exit.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "phases/launch/prologue_builder.h"
#include "phases/states/frame_states.h"

namespace sunda {

ExitSite DescribeExit(const StructuredGraph& graph, LaunchInvariants& invariants, NodeId state,
                      ExitCause cause, std::vector<NodeId>& saved) {
  const std::vector<ResumePoint>& points = graph.origins().resume_points;
  const std::vector<NodeId> parts = PartsOf(graph, state);
  std::unordered_map<uint32_t, size_t> objects;  // By resume point.
  for (const NodeId part : parts) {
    const uint32_t point = graph[part].index();
    if (points[point].sort == ResumePoint::kObject) objects.emplace(point, objects.size());
  }

  std::unordered_map<NodeId, size_t> slots;
  for (size_t slot = 0; slot < saved.size(); ++slot) slots[saved[slot]] = slot;
  const auto describe = [&](NodeId original, NodeId id) -> FrameValue {
    const Node& node = graph[id];
    const Type type = ElementOf(node.type);
    if (node.op == Op::kConstant || node.op == Op::kUndefined) {
      return {original, type, FrameValue::kConstant, node.payload};
    }
    if (node.op == Op::kVirtual) {
      return {original, node.type, FrameValue::kObject, objects.at(node.index())};
    }
    if (invariants.contains(id)) {
      return {original, node.type, FrameValue::kStep, invariants.StepOf(id)};
    }
    const auto [entry, is_new] = slots.try_emplace(id, saved.size());
    if (is_new) saved.push_back(id);
    return {original, type, FrameValue::kSlot, entry->second};
  };

  ExitSite site{{}, cause};
  for (const NodeId part : parts) {
    const ResumePoint& point = points[graph[part].index()];
    std::vector<FrameValue> values;
    values.reserve(point.value_count);
    for (size_t i = 0; i < point.value_count; ++i) {
      values.push_back(describe(point.sort == ResumePoint::kFrame ? point.live[i] : kNoNode,
                                graph.inputs(part)[i]));
    }
    switch (point.sort) {
      case ResumePoint::kStart: break;
      case ResumePoint::kFrame: site.frames.push_back({point.body, point.node, values}); break;
      case ResumePoint::kObject: site.objects.push_back({point.type, point.fields, values}); break;
      case ResumePoint::kStack: site.stack = values[0]; break;
    }
  }
  std::ranges::reverse(site.frames);
  return site;
}

}  // namespace sunda

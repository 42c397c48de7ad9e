#include "phases/states/live_ins.h"

#include <algorithm>
#include <utility>

namespace sunda {

std::vector<std::vector<NodeId>> FindLiveIns(const StructuredGraph& graph, const Schedule& schedule,
                                             bool references_only) {
  std::vector<std::pair<NodeId, BlockId>> uses;
  const auto note = [&](NodeId value, BlockId block) {
    if (IsKnownEverywhere(graph[value]) || block == schedule.block_of(value)) return;
    if (!references_only || graph[value].type == Type::kRef) uses.emplace_back(value, block);
  };
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    for (const NodeId id : schedule.nodes(block)) {
      if (graph[id].op == Op::kPhi) {
        const std::span<const Edge> edges = graph.predecessors(block);
        for (size_t i = 0; i < edges.size(); ++i) note(graph.inputs(id)[i], edges[i].from);
      } else if (graph[id].op != Op::kFrameState) {
        ForEachValueUsed(graph, id, [&](NodeId value) { note(value, block); });
      }
    }
  }
  std::ranges::sort(uses);

  std::vector<std::vector<NodeId>> live(graph.block_count());
  std::vector<BlockId> pending;
  for (const auto [value, used_in] : uses) {
    for (pending.push_back(used_in); !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (block == schedule.block_of(value)) continue;
      if (!live[block].empty() && live[block].back() == value) continue;
      live[block].push_back(value);
      for (const Edge edge : graph.predecessors(block)) pending.push_back(edge.from);
    }
  }
  return live;
}

}  // namespace sunda

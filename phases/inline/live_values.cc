#include "phases/inline/live_values.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/check.h"

namespace sunda {

LiveValues::LiveValues(const StructuredGraph& graph)
    : graph_(graph), standing_in_(graph.node_count()), last_use_(graph.node_count()) {
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    std::fill(standing_in_.begin() + graph.block(block).begin,
              standing_in_.begin() + graph.block(block).end, block);
  }
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const std::span<const NodeId> inputs = graph.inputs(id);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool on_edge = graph[id].op == Op::kPhi;
      NoteUse(inputs[i],
              on_edge ? graph.block(graph.predecessors(graph[id].block)[i].from).terminator() : id);
    }
  }
}

void LiveValues::NoteUse(NodeId value, NodeId user) {
  if (graph_[value].type == Type::kVoid) return;
  for (BlockId loop = graph_.block(standing_in_[user]).loop;
       loop != kNoBlock && loop > standing_in_[value]; loop = graph_.outer_loop(loop)) {
    user = graph_.block(graph_.block(loop).latch).terminator();
  }
  last_use_[value] = std::max(last_use_[value], user);
}

std::vector<NodeId> LiveValues::ComputedBefore(NodeId node, NodeId used_from) {
  SUNDA_CHECK(next_ <= node);
  for (; next_ < node; ++next_) active_.push_back(next_);
  std::erase_if(active_, [&](NodeId value) { return last_use_[value] < node; });
  std::vector<NodeId> live;
  for (const NodeId value : active_) {
    if (last_use_[value] >= used_from &&
        graph_.Dominates(standing_in_[value], standing_in_[node])) {
      live.push_back(value);
    }
  }
  return live;
}

}  // namespace sunda

// Follows, through a graph that is being built, the frame state that an exit could take: the latest
// one, if no path from it has had an effect.

#ifndef SUNDA_PHASES_STATES_LATEST_STATE_H_
#define SUNDA_PHASES_STATES_LATEST_STATE_H_

#include <algorithm>
#include <vector>

#include "graph/graph.h"

namespace sunda {

// Each function is about the end of the last block so far.
class LatestState {
 public:
  LatestState(const StructuredGraph& graph, NodeId first) : graph_(graph), at_end_{first} {}

  // kNoNode if there is none.
  NodeId get() { return Current(); }
  void Set(NodeId state) { Current() = state; }

  // Whether changing the object is no effect, because going on from the state makes it anew.
  bool IsOlderThan(NodeId object) { return graph_[object].op == Op::kAllocate && get() < object; }

  // A loop is taken to have no effect, since its header is built first. This is for when it has.
  void WithdrawFromLoop(BlockId header) {
    Current();
    const NodeId from_before = at_end_[graph_.preheader(header)];
    std::replace(at_end_.begin() + header, at_end_.end(), from_before, kNoNode);
  }

 private:
  NodeId& Current() {
    for (auto block = static_cast<BlockId>(at_end_.size()); block < graph_.block_count(); ++block) {
      NodeId state = at_end_[graph_.predecessors(block)[0].from];
      for (const Edge edge : graph_.predecessors(block)) {
        if (edge.from < block && at_end_[edge.from] != state) state = kNoNode;
      }
      at_end_.push_back(state);
    }
    return at_end_.back();
  }

  const StructuredGraph& graph_;
  std::vector<NodeId> at_end_;  // By block.
};

}  // namespace sunda

#endif  // SUNDA_PHASES_STATES_LATEST_STATE_H_

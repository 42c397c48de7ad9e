// Global code motion: gives every floating node a block and drops the nodes that nothing needs.
//
// A floating node goes as late as its uses allow, then up out of as many loops as its inputs allow
// (Click, "Global code motion, global value numbering", PLDI 1995). It stays in a block that is
// unlikely, and in a loop that is unlikely to repeat. Within a block, nodes keep the
// order in which they were built, unless there is an OrRoutine.

#ifndef SUNDA_GRAPH_SCHEDULE_H_
#define SUNDA_GRAPH_SCHEDULE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace sunda {

// Which nodes an effect, a check or a terminator depends on.
std::vector<uint8_t> FindLiveNodes(const StructuredGraph& graph);
// Which are inputs of those. An atomic update is live even if its result is not used.
std::vector<uint8_t> FindUsedNodes(const StructuredGraph& graph);

class Schedule {
 public:
  explicit Schedule(const StructuredGraph& graph);

  // In an order in which they can run.
  std::span<const NodeId> nodes(BlockId block) const {
    return {order_.data() + starts_[block], order_.data() + starts_[block + 1]};
  }
  // kNoBlock for a dead node.
  BlockId block_of(NodeId id) const { return blocks_[id]; }

 private:
  void Place(const StructuredGraph& graph);
  void Order(const StructuredGraph& graph);
  void DelayRoutines(const StructuredGraph& graph);

  std::vector<BlockId> blocks_;
  std::vector<NodeId> order_;
  std::vector<uint32_t> starts_;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_SCHEDULE_H_

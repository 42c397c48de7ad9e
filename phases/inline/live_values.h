// Which values of a method's own graph the interpreter needs in order to go on from a given node.
//
// The graph is in order, so a value's life is one interval: from its node to its last use, or to
// the end of the loop if it is used in a loop that it was computed before.

#ifndef SUNDA_PHASES_INLINE_LIVE_VALUES_H_
#define SUNDA_PHASES_INLINE_LIVE_VALUES_H_

#include <vector>

#include "graph/graph.h"

namespace sunda {

class LiveValues {
 public:
  explicit LiveValues(const StructuredGraph& graph);

  // The values computed before `node` that it or a later node may use. Asking in ascending order
  // takes time in proportion to the answers.
  std::vector<NodeId> Before(NodeId node) { return ComputedBefore(node, node); }
  // The same, without those that only `node` needs.
  std::vector<NodeId> Across(NodeId node) { return ComputedBefore(node, node + 1); }

 private:
  void NoteUse(NodeId value, NodeId user);
  std::vector<NodeId> ComputedBefore(NodeId node, NodeId used_from);

  const StructuredGraph& graph_;
  std::vector<BlockId> standing_in_;
  std::vector<NodeId> last_use_;
  std::vector<NodeId> active_;
  NodeId next_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_INLINE_LIVE_VALUES_H_

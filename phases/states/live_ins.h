// Which values of a scheduled graph are live on entry to each block.
//
// A frame state is no value of its own: what it holds is used wherever it is. Values that need no
// block, such as constants and whatever follows from the item's indices, are left out.

#ifndef SUNDA_PHASES_STATES_LIVE_INS_H_
#define SUNDA_PHASES_STATES_LIVE_INS_H_

#include <span>
#include <vector>

#include "graph/graph.h"
#include "graph/schedule.h"
#include "phases/states/frame_states.h"

namespace sunda {

inline bool IsKnownEverywhere(const Node& node) { return node.block == 0 && !Has(node.op, kFixed); }

// Calls `use` with each value that the node takes, itself or through a state.
template <typename Use>
void ForEachValueUsed(const StructuredGraph& graph, NodeId user, Use use) {
  for (const NodeId input : graph.inputs(user)) {
    if (graph[input].op != Op::kFrameState) {
      use(input);
      continue;
    }
    for (NodeId part = input; part != kNoNode; part = RestOf(graph, part)) {
      for (const NodeId value : ValuesOf(graph, part)) use(value);
    }
  }
}

// By block, ascending, and without the block's own Phis. The work is in proportion to the answer.
std::vector<std::vector<NodeId>> FindLiveIns(const StructuredGraph& graph, const Schedule& schedule,
                                             bool references_only);

}  // namespace sunda

#endif  // SUNDA_PHASES_STATES_LIVE_INS_H_

// Which values of a scheduled graph are live on entry to each block.
//
// A frame state is no value of its own: what it holds is used wherever it is. Values that need no
// block, such as constants and whatever follows from the item's indices, are left out.

#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"
#include "graph/schedule.h"

namespace sunda {

inline bool IsKnownEverywhere(const Node& node) { return node.block == 0 && !Has(node.op, kFixed); }

// Calls `use` with each value that the node takes, itself or through a state.
template <typename Use>
void ForEachValueUsed(const StructuredGraph& graph, NodeId user, Use use) {
  for (NodeId input : graph.inputs(user)) {
    if (graph[input].op != Op::kFrameState) use(input);
    while (input != kNoNode && graph[input].op == Op::kFrameState) {
      const std::span<const NodeId> parts = graph.inputs(input);
      input = kNoNode;
      for (const NodeId part : parts) {
        if (graph[part].op == Op::kFrameState) {
          input = part;
        } else {
          use(part);
        }
      }
    }
  }
}

// By block, ascending, and without the block's own Phis. The work is in proportion to the answer.
std::vector<std::vector<NodeId>> FindLiveIns(const StructuredGraph& graph, const Schedule& schedule,
                                             bool references_only);

}  // namespace sunda

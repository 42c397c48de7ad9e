// Decides which nodes of a graph are the same as nodes of the graph before it.
//
// A node is the one that it was made from, if it has that one's op and type and is the first such:
// of an unrolled loop's copies one survives and the others are new. What is left is matched through
// its users, as Phis must be, since the builder makes those from the edges and not from a node.

#ifndef SUNDA_DUMP_MATCH_NODES_H_
#define SUNDA_DUMP_MATCH_NODES_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "graph/graph.h"

namespace sunda::dump {

// The nodes that a view shows: those that are needed, except for constants.
std::vector<uint8_t> FindShownNodes(const StructuredGraph& graph);

struct KeyedGraph {
  const StructuredGraph& graph;
  // A node and those that were made from it have the same key. kNone is unlike any.
  std::function<uint32_t(NodeId)> key;
};

// For each node of `after`, its match in `before` or kNoNode.
std::vector<NodeId> MatchNodes(const KeyedGraph& before, const KeyedGraph& after);

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_MATCH_NODES_H_

// The functions of a graph: the callees that were not inlined. Each starts at the true edge of an
// If on its Entering, and is the blocks that this dominates.

#pragma once

#include "graph/graph.h"

namespace sunda {

// The function that starts at the block, or null.
inline const Method* FunctionStartingAt(const StructuredGraph& graph, BlockId block) {
  if (graph.predecessors(block).size() != 1) return nullptr;
  const Edge edge = graph.predecessors(block)[0];
  const Node& branch = graph.terminator(edge.from);
  const bool enters =
      branch.op == Op::kIf && edge.successor == 0 && graph[branch.in[0]].op == Op::kEntering;
  return enters ? &graph[branch.in[0]].method() : nullptr;
}

inline const Method& FunctionOf(const StructuredGraph& graph, NodeId argument) {
  return *FunctionStartingAt(graph, graph[argument].block);
}

}  // namespace sunda

// Finds the loops in which each lane walks along a row of its own. Trip by trip, that takes an
// access for each lane. Unrolled, a lane's elements of several trips are one piece of memory.

#ifndef SUNDA_PHASES_VECTOR_ROW_WALKS_H_
#define SUNDA_PHASES_VECTOR_ROW_WALKS_H_

#include <algorithm>
#include <vector>

#include "phases/loops/unroll.h"
#include "phases/vector/divergence.h"

namespace sunda {

struct RowWalks {
  RowWalks() = default;
  explicit RowWalks(const Divergence& unmasked);

  bool contains(NodeId access) const { return std::ranges::binary_search(accesses, access); }

  std::vector<Unrolling> loops;
  std::vector<NodeId> accesses;  // Ascending.
};

// Whether it is counted, and each trip runs one block of at most that many nodes, with no Guard.
bool IsStraightLoop(const StructuredGraph& graph, BlockId header, NodeId max_nodes);

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_ROW_WALKS_H_

#include "graph/graph.h"

#include <algorithm>
#include <cstdint>

namespace sunda {

BlockId StructuredGraph::DominatorAtDepth(BlockId id, uint32_t depth) const {
  while (blocks_[id].dominator_depth > depth) {
    const Block& block = blocks_[id];
    id = blocks_[block.ancestor].dominator_depth >= depth ? block.ancestor : block.dominator;
  }
  return id;
}

bool StructuredGraph::Dominates(BlockId a, BlockId b) const {
  return a <= b && DominatorAtDepth(b, blocks_[a].dominator_depth) == a;
}

BlockId StructuredGraph::CommonDominator(BlockId a, BlockId b) const {
  const uint32_t depth = std::min(blocks_[a].dominator_depth, blocks_[b].dominator_depth);
  a = DominatorAtDepth(a, depth);
  b = DominatorAtDepth(b, depth);
  while (a != b) {
    // Blocks of one depth have ancestors of one depth.
    const bool leap = blocks_[a].ancestor != blocks_[b].ancestor;
    a = leap ? blocks_[a].ancestor : blocks_[a].dominator;
    b = leap ? blocks_[b].ancestor : blocks_[b].dominator;
  }
  return a;
}

}  // namespace sunda

// Puts a front end's blocks in the order in which a Builder needs them: every edge goes forward
// unless it goes to the header of a loop around it, and the blocks of a loop are adjacent.
//
// Loops are found by collapsing them innermost first with union-find (Tarjan, "Testing flow graph
// reducibility", 1974). A loop is the blocks that can reach its back edges, so a block that only
// leaves it lies outside. Each loop's blocks are then sorted topologically, an inner loop counting
// as one block. Of the blocks that are ready, those that the last block made ready go first, lowest
// number first. So source order is mostly kept, and what a block dominates tends to follow it.
//
// Where control enters a cycle at two places, the blocks between the second entry and the header
// are copied, until no such cycle is left or the budget is spent.

#ifndef SUNDA_GRAPH_BLOCK_ORDER_H_
#define SUNDA_GRAPH_BLOCK_ORDER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sunda {

// A list of successors for each block. Block 0 is the entry.
class FlowGraph {
 public:
  // Successors are added to the newest block, and may name blocks that come later.
  void AddBlock() { ends_.push_back(static_cast<uint32_t>(targets_.size())); }
  void AddSuccessor(uint32_t target) {
    targets_.push_back(target);
    ++ends_.back();
  }
  void Reserve(uint32_t blocks, uint32_t edges) {
    ends_.reserve(blocks);
    targets_.reserve(edges);
  }

  uint32_t block_count() const { return static_cast<uint32_t>(ends_.size()); }
  uint32_t edge_count() const { return static_cast<uint32_t>(targets_.size()); }
  std::span<const uint32_t> successors(uint32_t block) const {
    const uint32_t begin = block == 0 ? 0 : ends_[block - 1];
    return {targets_.data() + begin, ends_[block] - begin};
  }

 private:
  std::vector<uint32_t> ends_;
  std::vector<uint32_t> targets_;
};

// Blocks are named here by their place in the order. Those that the entry cannot reach are left
// out.
struct BlockOrder {
  struct Place {
    uint32_t source;    // The given block that stands here. It may stand at other places too.
    uint32_t loop_end;  // For a loop's header, the place after the loop's last block; else 0.
  };

  std::vector<Place> places;
  // By place, in the order given. An edge that does not go forward is a back edge. A header may
  // have several, and several entries; place 0 may be one.
  FlowGraph flow;
};

// Returns nothing if that would take more than `max_copies` copies of blocks.
std::optional<BlockOrder> OrderBlocks(const FlowGraph& flow, uint32_t max_copies);

}  // namespace sunda

#endif  // SUNDA_GRAPH_BLOCK_ORDER_H_

#include "graph/block_order.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace sunda {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

// The loops of a flow graph, as one depth-first search sees them.
class LoopForest {
 public:
  explicit LoopForest(const FlowGraph& flow) : flow_(flow), blocks_(flow.block_count()) {
    Search();
    for (size_t i = preorder_.size(); i-- > 0;) Collapse(preorder_[i]);
  }

  bool is_reducible() const { return is_reducible_; }

  // Needs a reducible graph.
  BlockOrder Order();

  // The graph in which each innermost irreducible loop is entered only at its header: any other
  // entry leads to a copy of the loop's body. `sources` is carried over to the new blocks.
  FlowGraph SplitEntries(std::vector<uint32_t>& sources) const;

 private:
  enum class Shape : uint8_t { kPlain, kLoop, kIrreducible, kAroundIrreducible };

  struct BlockState {
    uint32_t number = kNone;  // In preorder.
    uint32_t last_descendant = kNone;
    uint32_t search_parent = kNone;
    uint32_t successors_seen = 0;
    uint32_t first_arrival = kNone;
    uint32_t collapsed_into = kNone;  // Union-find.
    uint32_t loop = kNone;            // The header of the loop around it, other than its own.
    Shape shape = Shape::kPlain;

    // For Order.
    uint32_t waiting_for = 0;      // Forward edges from blocks that have no place yet.
    uint32_t first_ready = kNone;  // A header's stack of the blocks in its loop that can be placed.
    uint32_t next_ready = kNone;
    uint32_t place = kNone;
  };

  struct Arrival {
    uint32_t from;
    uint32_t next;
  };

  void Search();
  void Collapse(uint32_t header);
  uint32_t Representative(uint32_t block);

  bool Descends(uint32_t block, uint32_t ancestor) const {
    const uint32_t number = blocks_[block].number;
    return blocks_[ancestor].number <= number && number <= blocks_[ancestor].last_descendant;
  }

  const FlowGraph& flow_;
  std::vector<BlockState> blocks_;
  std::vector<Arrival> arrivals_;
  std::vector<uint32_t> preorder_;
  std::vector<uint32_t> work_;
  bool is_reducible_ = true;
};

void LoopForest::Search() {
  arrivals_.reserve(flow_.edge_count());
  preorder_.reserve(blocks_.size());
  work_.reserve(blocks_.size());
  blocks_[0].number = 0;
  preorder_.push_back(0);
  for (uint32_t block = 0; block != kNone;) {
    BlockState& state = blocks_[block];
    const std::span<const uint32_t> successors = flow_.successors(block);
    if (state.successors_seen == successors.size()) {
      state.last_descendant = static_cast<uint32_t>(preorder_.size() - 1);
      block = state.search_parent;
      continue;
    }
    const uint32_t successor = successors[state.successors_seen++];
    BlockState& next = blocks_[successor];
    arrivals_.push_back({block, next.first_arrival});
    next.first_arrival = static_cast<uint32_t>(arrivals_.size() - 1);
    const bool on_path = next.number != kNone && next.last_descendant == kNone;
    if (!on_path) ++next.waiting_for;
    if (next.number == kNone) {
      next.number = static_cast<uint32_t>(preorder_.size());
      next.search_parent = block;
      preorder_.push_back(successor);
      block = successor;
    }
  }
}

uint32_t LoopForest::Representative(uint32_t block) {
  uint32_t root = block;
  while (blocks_[root].collapsed_into != kNone) root = blocks_[root].collapsed_into;
  while (block != root) block = std::exchange(blocks_[block].collapsed_into, root);
  return root;
}

// Walks backwards from the back edges to `header`. Inner loops are single blocks by now.
void LoopForest::Collapse(uint32_t header) {
  Shape& shape = blocks_[header].shape;
  work_.assign(1, header);
  while (!work_.empty()) {
    const uint32_t block = work_.back();
    work_.pop_back();
    for (uint32_t i = blocks_[block].first_arrival; i != kNone; i = arrivals_[i].next) {
      const uint32_t from = Representative(arrivals_[i].from);
      if (!Descends(from, header)) {
        if (block != header) shape = std::max(shape, Shape::kIrreducible);
        continue;
      }
      shape = std::max(shape, Shape::kLoop);
      if (from == header) continue;
      if (blocks_[from].shape >= Shape::kIrreducible) shape = Shape::kAroundIrreducible;
      blocks_[from].collapsed_into = blocks_[from].loop = header;
      work_.push_back(from);
    }
  }
  if (shape == Shape::kIrreducible) is_reducible_ = false;
}

BlockOrder LoopForest::Order() {
  BlockOrder order;
  order.places.reserve(preorder_.size());
  uint32_t ready_outside_loops = 0;
  const auto ready_in = [&](uint32_t loop) -> uint32_t& {
    return loop == kNone ? ready_outside_loops : blocks_[loop].first_ready;
  };

  for (uint32_t loop = kNone; loop != kNone || ready_outside_loops != kNone;) {
    const auto place = static_cast<uint32_t>(order.places.size());
    const uint32_t block = ready_in(loop);
    if (block == kNone) {
      order.places[blocks_[loop].place].loop_end = place;
      loop = blocks_[loop].loop;
      continue;
    }
    ready_in(loop) = blocks_[block].next_ready;
    blocks_[block].place = place;
    order.places.push_back({block, 0});
    if (blocks_[block].shape == Shape::kLoop) loop = block;

    work_.clear();
    for (const uint32_t successor : flow_.successors(block)) {
      BlockState& next = blocks_[successor];
      if (next.place == kNone && --next.waiting_for == 0) work_.push_back(successor);
    }
    std::ranges::sort(work_, std::greater());
    for (const uint32_t ready : work_) {
      blocks_[ready].next_ready = std::exchange(ready_in(blocks_[ready].loop), ready);
    }
  }

  order.flow.Reserve(flow_.block_count(), flow_.edge_count());
  for (const BlockOrder::Place& place : order.places) {
    order.flow.AddBlock();
    for (const uint32_t successor : flow_.successors(place.source)) {
      order.flow.AddSuccessor(blocks_[successor].place);
    }
  }
  return order;
}

FlowGraph LoopForest::SplitEntries(std::vector<uint32_t>& sources) const {
  // A block keeps its number, and copies are added at the end as edges ask for them.
  std::vector<uint32_t> split_loop(blocks_.size(), kNone);
  for (const uint32_t block : preorder_) {
    const uint32_t loop = blocks_[block].loop;
    if (loop == kNone) continue;
    split_loop[block] = blocks_[loop].shape == Shape::kIrreducible ? loop : split_loop[loop];
  }

  std::vector<uint32_t> copy_of(blocks_.size(), kNone);
  std::vector<uint32_t> originals;
  FlowGraph split;
  for (uint32_t block = 0; block < sources.size(); ++block) {
    split.AddBlock();
    const bool is_copy = block >= blocks_.size();
    const uint32_t original = is_copy ? originals[block - blocks_.size()] : block;
    if (blocks_[original].number == kNone) continue;
    for (const uint32_t target : flow_.successors(original)) {
      const uint32_t loop = split_loop[target];
      if (loop == kNone || (!is_copy && (block == loop || split_loop[block] == loop))) {
        split.AddSuccessor(target);
        continue;
      }
      if (copy_of[target] == kNone) {
        copy_of[target] = static_cast<uint32_t>(sources.size());
        originals.push_back(target);
        sources.push_back(uint32_t{sources[target]});
      }
      split.AddSuccessor(copy_of[target]);
    }
  }
  return split;
}

}  // namespace

std::optional<BlockOrder> OrderBlocks(const FlowGraph& flow, uint32_t max_copies) {
  if (LoopForest forest(flow); forest.is_reducible()) return forest.Order();

  FlowGraph split = flow;
  std::vector<uint32_t> sources(flow.block_count());
  for (uint32_t block = 0; block < sources.size(); ++block) sources[block] = block;
  while (split.block_count() - flow.block_count() <= max_copies) {
    LoopForest forest(split);
    if (forest.is_reducible()) {
      BlockOrder order = forest.Order();
      for (BlockOrder::Place& place : order.places) place.source = sources[place.source];
      return order;
    }
    split = forest.SplitEntries(sources);
  }
  return std::nullopt;
}

}  // namespace sunda

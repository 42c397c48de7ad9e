// Where paths meet in escape analysis, all must bring virtual objects of one shape. This compares
// them, and notes the references at fault, which the next copy of the graph allocates on the way.

#ifndef SUNDA_PHASES_OBJECTS_VIRTUAL_MERGES_H_
#define SUNDA_PHASES_OBJECTS_VIRTUAL_MERGES_H_

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "phases/objects/virtual_heap.h"

namespace sunda {

// Blocks and references are those of the old graph.
class VirtualMerges {
 public:
  // The references that must not be virtual in a block. They outlast one copy of the graph.
  using RealReferences = std::set<std::pair<BlockId, NodeId>>;

  VirtualMerges(const StructuredGraph& copy, BlockId block_count, RealReferences& real)
      : copy_(copy), arrivals_(block_count), real_(real) {}

  // `values` are the plain values of the shape. Returns whether it agrees with the block's first
  // edge.
  bool Arrive(BlockId block, VirtualHeap::Shape shape, std::span<const NodeId> values) {
    std::optional<Arrival>& first = arrivals_[block];
    if (!first) {
      first = {std::move(shape)};
      for (const NodeId value : values) first->types.push_back(copy_[value].type);
      return true;
    }
    if (shape.roots == first->shape.roots) return true;
    NoteDifferences(block, first->shape, shape);
    NoteDifferences(block, shape, first->shape);
    return false;
  }

  // Of the block's first edge.
  const VirtualHeap::Shape& shape(BlockId block) const { return arrivals_[block]->shape; }
  const std::vector<Type>& types(BlockId block) const { return arrivals_[block]->types; }

  auto RealAt(BlockId block) const {
    return std::ranges::subrange(real_.lower_bound({block, 0}), real_.lower_bound({block + 1, 0}));
  }

 private:
  struct Arrival {
    VirtualHeap::Shape shape;
    std::vector<Type> types;
  };

  void NoteDifferences(BlockId block, const VirtualHeap::Shape& one,
                       const VirtualHeap::Shape& other) {
    for (const VirtualHeap::Root& root : one.roots) {
      if (std::ranges::count(other.roots, root) == 0) real_.insert({block, root.reference});
    }
  }

  const StructuredGraph& copy_;
  std::vector<std::optional<Arrival>> arrivals_;  // By block.
  RealReferences& real_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_OBJECTS_VIRTUAL_MERGES_H_

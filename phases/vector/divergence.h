// What happens when a scope runs in lanes: which values the lanes share, and at which blocks they
// may be waiting.
//
// Lanes that part ways take turns. The lowest block that has lanes runs next, and since the blocks
// are in order, lanes meet again at the first block that they have in common. The blocks that may
// have lanes waiting while a given one runs are known beforehand. Where there are none, branches
// stay branches and nothing is masked (Moll and Hack, "Partial Control-Flow Linearization", PLDI
// 2018).
//
// Until the lanes have stored anything they can still be started again by more general code. Up to
// there the analysis may speculate that they are not at an edge: that `x < width` has one outcome
// in all lanes, or that `max(x - 1, 0)` clamps in none.

#ifndef SUNDA_PHASES_VECTOR_DIVERGENCE_H_
#define SUNDA_PHASES_VECTOR_DIVERGENCE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "phases/vector/scope.h"

namespace sunda {

// How much an i32 grows from one lane to the next: 0 for a value of any type that is uniform.
using Stride = int32_t;
inline constexpr Stride kVarying = INT32_MIN;

// The ways to run a scope.
enum class BodySort : uint8_t {
  kScalar,     // In one lane.
  kUnmasked,   // In whole vectors. It speculates, and gives a vector up rather than take an exit.
  kMasked,     // In any of the lanes, with every exit.
  kRefilling,  // Masked, with any items in the lanes. Some start at the header of a loop.
  // An unmasked body in two halves, for when a Guard follows a store.
  kDryRun,     // All but the stores.
  kUnguarded,  // All but the Guards.
};

class Divergence {
 public:
  // A value that the linearized blocks from `first` to `last` must hand on from one to the next.
  struct Lifetime {
    NodeId value;
    BlockId first;
    BlockId last;
    // Lanes use it after a loop that they left in different trips, so each keeps its own last one.
    // Otherwise its block can be skipped on the way to a use.
    bool is_captured;
  };

  // `refilled` is the header at which the lanes of a refilling body wait.
  Divergence(const Scope& scope, BodySort sort, BlockId refilled = kNoBlock);

  const Scope& scope() const { return scope_; }
  BodySort sort() const { return sort_; }
  BlockId refilled() const { return refilled_; }
  bool is_masked() const { return sort_ == BodySort::kMasked || sort_ == BodySort::kRefilling; }
  bool Omits(Op op) const {
    return op == Op::kStore ? sort_ == BodySort::kDryRun
                            : op == Op::kGuard && sort_ == BodySort::kUnguarded;
  }

  // False if the control flow is too tangled to be worth lanes, or if one lane may wait for
  // another, which would never get its turn. The rest then means nothing.
  bool succeeded() const { return succeeded_; }
  // Whether a body of its sort can be written. An unmasked one takes a block to have all lanes if
  // none wait elsewhere, so none may return early, and it cannot give up after a store.
  bool has_body() const;
  bool has_exits() const;
  // The outermost loops that lanes may leave in different trips.
  std::vector<BlockId> FindUnevenLoops() const;
  bool is_left_unevenly(BlockId header) const { return blocks_[header].is_left_unevenly; }

  // Ascending. A block's own lanes are not counted.
  std::span<const BlockId> waiting(BlockId block) const { return blocks_[block].waiting; }
  bool IsWaitedAt(BlockId target, BlockId during) const;
  bool IsFull(BlockId block) const { return !is_masked() && waiting(block).empty(); }

  // The same in every lane of every vector.
  bool is_invariant(NodeId id) const { return values_[id].is_invariant; }
  // As the value is where it is computed, and as `block` sees it.
  Stride stride(NodeId id) const { return id == kNoNode ? 0 : values_[id].stride; }
  Stride stride(NodeId id, BlockId block) const {
    return IsCapturedFor(id, block) ? kVarying : stride(id);
  }
  bool IsCapturedFor(NodeId id, BlockId block) const {
    return has_uneven_loop_ && id != kNoNode && LoopLeftUnevenly(id, block) != kNoBlock;
  }
  bool is_speculated(NodeId id) const { return values_[id].is_speculated; }
  // Whether a Guard in the block of this condition requires it.
  bool is_guarded(NodeId id) const { return values_[id].is_guarded; }
  bool follows_store(NodeId id) const { return values_[id].follows_store; }

  std::span<const Lifetime> lifetimes() const { return lifetimes_; }

 private:
  static constexpr Stride kUnknown = INT32_MAX;

  struct ValueInfo {
    Stride stride = 0;
    bool is_invariant : 1 = true;
    bool is_speculated : 1 = false;
    bool is_guarded : 1 = false;
    bool decides_loop_exit : 1 = false;
    bool follows_store : 1 = false;
  };

  struct BlockInfo {
    std::vector<BlockId> waiting;
    bool is_left_unevenly = false;  // Of a header.
    bool follows_store = false;     // Some lane may have stored before the block runs.
    bool ends_after_store = false;
  };

  void Survey(BlockId block);
  void VisitNodes(BlockId block);
  Stride StrideOf(NodeId id, BlockId block) const;
  Stride SpeculatedStride(NodeId id, BlockId block) const;
  void VisitPhis(Edge edge, BlockId target);
  void VisitEdges(BlockId block);
  void Transfer(BlockId from, BlockId first, BlockId second);
  void Update(NodeId id, Stride stride);
  BlockId LoopLeftUnevenly(NodeId id, BlockId block) const;
  bool ExitsSaveFewValues() const;
  void FindLifetimes();

  const Scope scope_;
  const StructuredGraph& graph_;
  const BodySort sort_;
  const BlockId refilled_;
  std::vector<ValueInfo> values_;
  std::vector<BlockInfo> blocks_;
  std::vector<Lifetime> lifetimes_;
  std::vector<BlockId> candidates_;
  bool diverges_ = false;
  bool has_uneven_loop_ = false;
  bool changed_ = false;
  bool succeeded_ = true;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_DIVERGENCE_H_

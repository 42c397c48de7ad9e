// Writes a scope once, for one vector of lanes, which take turns as phases/vector/divergence.h
// says.
//
// One mask holds the running lanes, and each block that lanes wait at has another. A block runs
// only if it has a lane, so a uniform access in it is always one that some lane makes.

#ifndef SUNDA_PHASES_VECTOR_BODY_H_
#define SUNDA_PHASES_VECTOR_BODY_H_

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/builder.h"
#include "phases/vector/divergence.h"
#include "phases/vector/variables.h"
#include "phases/vector/widener.h"

namespace sunda {

// Each Write goes on from the builder's open block, and leaves one open unless no lane can finish.
class Body {
 public:
  // How an unmasked body finds out that it would be better to refill the lanes of a loop.
  struct Sampling {
    BlockId header = kNoBlock;
    int sparse_lanes = 0;
    NodeId idleness = kNoNode;  // Gains, now and then, how many lanes short of that many run.
  };

  Body(const Divergence& divergence, int lanes, Builder& builder, NodeMap invariants);

  // For the whole vector from `index`. At `give_up` nothing has been stored. Returns the new
  // idleness.
  NodeId WriteUnmasked(NodeId index, Label give_up, const Sampling& sampling);
  // For the first `count` lanes, or in a scalar body for the one.
  void WriteMasked(NodeId index, NodeId count);
  // For the items from `index`, which is below `end`, for as long as lanes wait for a refill.
  // Returns the index of the first that it has not run.
  NodeId WriteRefilling(NodeId index, NodeId end);

 private:
  struct Entry {
    Label label;
    std::optional<Label> unless_empty;  // It skips the block if the mask has no lane.
    std::vector<Variable> carried;
    Variable waiting_lanes = kNoVariable;
    Variable first_phi = kNoVariable;  // What the edges so far have brought to each of its Phis.
    // Of a header, while its loop is being written.
    BlockId new_header = kNoBlock;
    std::vector<Variable> changing;
  };

  Entry& entry(BlockId block) { return entries_[block - scope_.first()]; }
  std::span<const NodeId> PhisOf(BlockId block) const;
  void AddIncoming(BlockId block, std::vector<Variable>& list);
  void AddWaiting(BlockId block, std::vector<Variable>& list);
  void ListCarried();

  NodeId MaskIn(BlockId block) const {
    return divergence_.IsFull(block) ? all_lanes_ : variables_.Get(mask_);
  }
  NodeId LanesWhere(NodeId mask, NodeId condition, bool outcome) {
    return b_.Binary(Op::kAnd, mask, outcome ? condition : b_.Unary(Op::kNot, condition));
  }
  NodeId AnyLane(NodeId mask) { return b_.Floating(Op::kAnyLane, Type::kBool, mask); }
  NodeId CountLanes(NodeId mask) { return b_.Floating(Op::kCountLanes, Type::kI32, mask); }
  template <typename Write>
  bool IfUnlikely(NodeId condition, Write write);

  void WriteBlocks();
  bool Enter(BlockId block);
  void BeginLoop(BlockId header);
  void WriteNode(NodeId id, BlockId block);
  bool Require(NodeId condition);
  void WriteGuard(NodeId id, BlockId block);
  void WriteExit(const Node& exit, BlockId block, NodeId lanes);
  void WriteTerminator(BlockId block);
  void WriteBranch(BlockId block);
  void WriteSample(BlockId latch);
  void SetPhis(Edge edge);
  void Wait(BlockId block, NodeId lanes);
  void Transfer(BlockId from, BlockId target, NodeId lanes, BlockId also_waiting = kNoBlock);

  const Divergence& divergence_;
  const Scope& scope_;
  const StructuredGraph& source_;
  const int lanes_;
  Builder& b_;
  Variables variables_;
  Widener values_;
  const NodeId all_lanes_;
  const NodeId no_lanes_;
  const Variable mask_;
  const Label done_;
  std::vector<Entry> entries_;
  std::vector<Variable> lasting_;  // They are carried everywhere, to `done_` too.

  NodeId index_ = kNoNode;  // Of the first lane; in a refilling body, of each.
  std::optional<Label> give_up_;
  // A scalar body's exits, by state and cause. Those that are alike are written once, at the end.
  std::map<std::pair<NodeId, ExitCause>, std::pair<Label, const Node*>> exits_;

  Sampling sampling_;
  Variable until_sample_ = kNoVariable;
  Variable idleness_ = kNoVariable;
  Variable parked_ = kNoVariable;  // The lanes that wait for others to be refilled.
  NodeId has_more_items_ = kNoNode;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_BODY_H_

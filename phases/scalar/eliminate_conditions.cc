// Removes the Guards and Ifs whose outcome follows from an earlier one.
//
// What a branch proves is used only to decide other fixed nodes. It never reaches a floating node's
// stamp, because that node may be placed above the branch.

#include <array>
#include <optional>
#include <vector>

#include "graph/fold.h"
#include "phases/copier.h"
#include "phases/phases.h"

namespace sunda {
namespace {

// How far conditions and sums are taken apart.
constexpr int kMaxDepth = 3;
// How many of a value's refinements are looked through for one that holds here.
constexpr int kMaxSearch = 8;

// Facts are about nodes of the new graph. Each holds in the blocks that its own block dominates.
class ConditionEliminator final : public Copier {
 public:
  using Copier::Copier;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Facts {
    std::array<BlockId, 2> has_outcome_in = {kNoBlock, kNoBlock};
    uint32_t refinement = kNone;
  };

  struct Refinement {
    BlockId block;
    uint32_t previous;
    Stamp stamp;
  };

  void EnterBlock(BlockId /*block*/) override {
    const StructuredGraph& graph = b_.graph();
    const BlockId block = b_.current_block();
    if (block == last_entered_ || graph.predecessors(block).size() != 1) return;
    last_entered_ = block;
    const Edge edge = graph.predecessors(block)[0];
    if (const Node& branch = graph.terminator(edge.from); branch.op == Op::kIf) {
      Learn(branch.in[0], edge.successor == 0, /*refine=*/true, 0);
    }
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    if (node.op != Op::kGuard) return Copier::CopyFixed(id);
    const NodeId condition = Map(node.in[0]);
    if (const std::optional<bool> holds = Decide(condition, 0)) {
      if (!*holds) b_.Deoptimize(Map(node.in[1]), node.exit());
      return kNoNode;
    }
    // A Guard vouches for its own condition only. An access then depends on no Guard but the ones
    // on its own operands, which is what lets it be hoisted past the others.
    Learn(condition, true, /*refine=*/false, 0);
    return Copier::CopyFixed(id);
  }

  void CopyTerminator(BlockId block) override {
    const Node& node = source_.terminator(block);
    const std::optional<bool> holds =
        node.op == Op::kIf ? Decide(Map(node.in[0]), 0) : std::nullopt;
    if (!holds) {
      Copier::CopyTerminator(block);
      return;
    }
    Follow({block, *holds ? 0U : 1U});
  }

  Facts& FactsOf(NodeId id) {
    if (id >= facts_.size()) facts_.resize(2 * size_t{b_.graph().node_count()});
    return facts_[id];
  }

  bool HoldsHere(BlockId block) const {
    return block != kNoBlock && b_.graph().Dominates(block, b_.current_block());
  }

  void Learn(NodeId condition, bool outcome, bool refine, int depth) {
    const Node node = b_.graph()[condition];
    FactsOf(condition).has_outcome_in[outcome ? 1 : 0] = b_.current_block();
    if (depth == kMaxDepth) return;
    if (node.op == Op::kNot) Learn(node.in[0], !outcome, refine, depth + 1);
    if (node.op == (outcome ? Op::kAnd : Op::kOr)) {
      for (const int side : {0, 1}) Learn(node.in[side], outcome, refine, depth + 1);
    }
    if (!refine || !IsIntegerComparison(b_.graph(), condition)) return;
    for (const int side : {0, 1}) {
      const NodeId value = node.in[side];
      if (IsConstant(b_.graph(), value)) continue;
      const Stamp stamp =
          Refine(StampHere(value, 0), node.op, side == 0, outcome, StampHere(node.in[1 - side], 0));
      refinements_.push_back({b_.current_block(), FactsOf(value).refinement, stamp});
      FactsOf(value).refinement = static_cast<uint32_t>(refinements_.size() - 1);
    }
  }

  Stamp StampHere(NodeId id, int depth) {
    const StructuredGraph& graph = b_.graph();
    uint32_t index = FactsOf(id).refinement;
    for (int tries = 0; index != kNone && tries < kMaxSearch; ++tries) {
      if (HoldsHere(refinements_[index].block)) return refinements_[index].stamp;
      index = refinements_[index].previous;
    }
    const Node& node = graph[id];
    if (node.op != Op::kAdd || depth == kMaxDepth) return graph.stamp(id);
    return StampOf(node.op, node.type, node.type, StampHere(node.in[0], depth + 1),
                   StampHere(node.in[1], depth + 1), {});
  }

  std::optional<bool> Decide(NodeId condition, int depth) {
    const Node node = b_.graph()[condition];
    if (node.op == Op::kConstant) return node.payload != 0;
    for (const bool outcome : {false, true}) {
      if (HoldsHere(FactsOf(condition).has_outcome_in[outcome ? 1 : 0])) return outcome;
    }
    if (depth == kMaxDepth) return std::nullopt;
    if (node.op == Op::kNot) {
      const std::optional<bool> inner = Decide(node.in[0], depth + 1);
      return inner ? std::optional(!*inner) : std::nullopt;
    }
    if (!IsIntegerComparison(b_.graph(), condition)) return std::nullopt;

    const Stamp left = StampHere(node.in[0], 0);
    const Stamp result =
        StampOf(node.op, node.type, b_.type(node.in[0]), left, StampHere(node.in[1], 0), {});
    if (result.is_exact()) return result.low != 0;
    // 0 <= i && i < n  =>  i <u n
    if (node.op == Op::kBelow && left.low >= 0 &&
        Decide(b_.Compare(Op::kLt, node.in[0], node.in[1]), depth + 1) == true) {
      return true;
    }
    return std::nullopt;
  }

  std::vector<Facts> facts_;
  std::vector<Refinement> refinements_;
  BlockId last_entered_ = 0;
};

}  // namespace

std::optional<StructuredGraph> EliminateConditions(const StructuredGraph& graph,
                                                   Compilation& /*compilation*/) {
  return CopyWith<ConditionEliminator>(graph);
}

}  // namespace sunda

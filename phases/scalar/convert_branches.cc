// Turns a few cheap blocks that only choose among values into Selects, so that neighbouring work
// items do not part ways there. Floating nodes never trap, so computing both sides is always safe.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "phases/copier.h"
#include "phases/phases.h"

namespace sunda {
namespace {

constexpr int kMaxCost = 24;

int CostOf(const Node& node) {
  switch (node.op) {
    case Op::kConstant:
    case Op::kFrameState:
    case Op::kGoto: return 0;
    case Op::kPhi:
    case Op::kIf: return 2;
    case Op::kDiv:
    case Op::kRem:
    case Op::kSqrt: return 10;
    case Op::kOrRoutine: return kMaxCost + 1;
    default: return Has(node.op, kFixed) ? kMaxCost + 1 : 1;
  }
}

// The block in which all paths from the If of `first` meet, if the blocks on the way can be
// converted.
std::optional<BlockId> FindMerge(const StructuredGraph& graph, BlockId first) {
  if (graph.terminator(first).op != Op::kIf) return std::nullopt;
  BlockId merge = std::ranges::max(graph.block(first).successors);
  if (merge - first > kMaxCost) return std::nullopt;
  int cost = 0;
  for (BlockId id = first + 1; id < merge; ++id) {
    const Block& block = graph.block(id);
    for (NodeId node = block.begin; node < block.end && cost <= kMaxCost; ++node) {
      cost += CostOf(graph[node]);
    }
    if (cost > kMaxCost || block.dominator < first || block.is_loop_header() ||
        block.successors[0] <= id) {
      return std::nullopt;
    }
    for (const BlockId successor : block.successors) {
      if (successor != kNoBlock) merge = std::max(merge, successor);
    }
  }
  return merge;
}

class BranchConverter final : public Copier {
 public:
  using Copier::Copier;

 private:
  void CopyTerminator(BlockId first) override {
    const std::optional<BlockId> merge = FindMerge(source_, first);
    if (!merge) {
      Copier::CopyTerminator(first);
      return;
    }
    first_ = first;
    reached_.assign(1, b_.Bool(true));
    for (BlockId block = first + 1; block < *merge; ++block) {
      const std::vector<NodeId> values = SelectPhis(block);
      auto value = values.begin();
      for (NodeId phi = source_.block(block).begin; source_[phi].op == Op::kPhi; ++phi) {
        if (is_live(phi)) SetMapping(phi, *value++);
      }
      NodeId reached = b_.Bool(false);
      for (const Edge edge : source_.predecessors(block)) {
        reached = b_.Binary(Op::kOr, reached, Taken(edge));
      }
      reached_.push_back(reached);
    }
    b_.Goto(LabelOf(*merge), SelectPhis(*merge));
  }

  NodeId Taken(Edge edge) {
    const NodeId reached = reached_[edge.from - first_];
    const Node& terminator = source_.terminator(edge.from);
    if (terminator.op != Op::kIf) return reached;
    const NodeId condition = Map(terminator.in[0]);
    return b_.Binary(Op::kAnd, reached,
                     edge.successor == 0 ? condition : b_.Unary(Op::kNot, condition));
  }

  // The values of the block's live Phis, over the edges that come from the converted blocks.
  std::vector<NodeId> SelectPhis(BlockId block) {
    std::optional<std::vector<NodeId>> selected;
    for (BlockId from = first_; from < block; ++from) {
      for (const uint32_t successor : {0U, 1U}) {
        if (source_.block(from).successors[successor] != block) continue;
        std::vector<NodeId> values = ValuesOn({from, successor});
        for (size_t i = 0; selected && i < values.size(); ++i) {
          values[i] = b_.Select(Taken({from, successor}), values[i], (*selected)[i]);
        }
        selected = std::move(values);
      }
    }
    return *std::move(selected);
  }

  BlockId first_ = 0;
  std::vector<NodeId> reached_;  // The condition under which each block from `first_` on runs.
};

}  // namespace

std::optional<StructuredGraph> ConvertBranches(const StructuredGraph& graph,
                                               Compilation& /*compilation*/) {
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    if (FindMerge(graph, block)) return CopyWith<BranchConverter>(graph);
  }
  return std::nullopt;
}

}  // namespace sunda

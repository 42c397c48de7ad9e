// Removes the Guards that the prologue can vouch for.
//
// For each Guard it writes down how the stamp of its condition follows from the launch: through
// arithmetic, loop counters, and the branches that lead to it. If that stamp says "never false" for
// the sample, the Guard goes and the prologue repeats the proof before each launch.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "graph/fold.h"
#include "graph/loops.h"
#include "phases/copier.h"
#include "phases/phases.h"

namespace sunda {
namespace {

using Bound = Prologue::Bound;

// Past any of these a value just has its static stamp. They bound the work at each launch, too.
constexpr int kMaxDepth = 32;
constexpr size_t kMaxBounds = 4096;
constexpr size_t kMaxPhiInputs = 8;
constexpr int kMaxTestsOfValue = 32;

class Prover {
 public:
  Prover(const StructuredGraph& graph, PrologueBuilder& prologue)
      : graph_(graph),
        prologue_(prologue),
        invariants_(graph, prologue),
        last_test_(graph.node_count(), kNone) {
    for (BlockId block = 1; block < graph.block_count(); ++block) {
      const std::span<const Edge> edges = graph.predecessors(block);
      const Node& branch = graph.terminator(edges[0].from);
      if (edges.size() != 1 || branch.op != Op::kIf || !IsIntegerComparison(graph, branch.in[0])) {
        continue;
      }
      for (const NodeId value : graph.inputs(branch.in[0])) {
        tests_.push_back({block, branch.in[0], edges[0].successor == 0, last_test_[value]});
        last_test_[value] = static_cast<uint32_t>(tests_.size() - 1);
      }
    }
  }

  bool Prove(NodeId condition, BlockId block) {
    if (invariants_.contains(condition)) {
      return prologue_.AssumeValue(invariants_.StepOf(condition), Value::Bool(true));
    }
    return prologue_.bound_count() < kMaxBounds &&
           prologue_.AssumeNeverFalse(BoundOf(condition, block, 0));
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // A comparison of some value, whose outcome is known in the blocks that `block` dominates.
  struct Test {
    BlockId block;
    NodeId condition;
    bool outcome;
    uint32_t previous;
  };

  uint32_t Fixed(const Stamp& stamp) {
    return prologue_.AddBound({.rule = Bound::kFixed, .stamp = stamp});
  }

  // Covers the values that the node can have when control is in `block`.
  uint32_t BoundOf(NodeId id, BlockId block, int depth) {
    const Node& node = graph_[id];
    const bool is_integral = IsInteger(node.type) || node.type == Type::kBool;
    if (!is_integral || depth > kMaxDepth || prologue_.bound_count() > kMaxBounds) {
      return Fixed(graph_.stamp(id));
    }
    const bool is_invariant = invariants_.contains(id);
    const uint64_t key = uint64_t{id} << 32 | (is_invariant ? 0 : block);
    // An entry that is not filled in yet means that the value depends on itself.
    if (const auto [entry, is_new] = known_.try_emplace(key, kNone); !is_new) {
      return entry->second != kNone ? entry->second : Fixed(graph_.stamp(id));
    }

    uint32_t bound = 0;
    if (node.op == Op::kConstant) {
      bound = Fixed(graph_.stamp(id));
    } else if (is_invariant) {
      bound = prologue_.AddBound({.rule = Bound::kStep, .in = {invariants_.StepOf(id)}});
    } else {
      bound = BoundOfDefinition(id, block, depth + 1);
      uint32_t index = last_test_[id];
      for (int tries = 0; index != kNone && tries < kMaxTestsOfValue;
           index = tests_[index].previous, ++tries) {
        const Test& test = tests_[index];
        if (!graph_.Dominates(test.block, block)) continue;
        bound = Refined(bound, id, test.condition, test.outcome, graph_.block(test.block).dominator,
                        depth + 1);
      }
    }
    return known_[key] = bound;
  }

  uint32_t BoundOfDefinition(NodeId id, BlockId block, int depth) {
    const Node& node = graph_[id];
    if (node.op == Op::kParam) {
      return prologue_.AddBound(
          {.rule = Bound::kItemIndex, .in = {node.index() - prologue_.argument_count()}});
    }
    if (node.op == Op::kPhi) return BoundOfPhi(id, depth);
    if (!Has(node.op, kArithmetic)) return Fixed(graph_.stamp(id));

    Bound bound{.rule = Bound::kArithmetic,
                .op = node.op,
                .type = node.type,
                .operand = graph_[node.in[0]].type,
                .stamp = graph_.stamp(id)};
    for (size_t i = 0; i < Node::kInlineInputs; ++i) {
      bound.in[i] = i < node.input_count ? BoundOf(node.in[i], block, depth) : bound.in[0];
    }
    return prologue_.AddBound(bound);
  }

  uint32_t BoundOfPhi(NodeId id, int depth) {
    const BlockId block = graph_[id].block;
    if (graph_.block(block).is_loop_header()) {
      const std::optional<Counter> counter = FindCounter(graph_, block);
      if (!counter || counter->phi != id) return Fixed(graph_.stamp(id));
      const Type type = graph_[id].type;
      const uint32_t initial = BoundOf(counter->initial, graph_.preheader(block), depth);
      const uint32_t step = BoundOf(counter->step, graph_.preheader(block), depth);
      const uint32_t within = Refined(Fixed(Stamp::Any(type)), id, graph_.terminator(block).in[0],
                                      counter->outcome, block, depth);
      return prologue_.AddBound(
          {.rule = Bound::kCounter, .type = type, .in = {initial, step, within}});
    }

    const std::span<const Edge> edges = graph_.predecessors(block);
    if (edges.size() > kMaxPhiInputs) return Fixed(graph_.stamp(id));
    uint32_t all = kNone;
    for (size_t i = 0; i < edges.size(); ++i) {
      const NodeId input = graph_.inputs(id)[i];
      uint32_t bound = BoundOf(input, edges[i].from, depth);
      if (const Node& branch = graph_.terminator(edges[i].from); branch.op == Op::kIf) {
        bound = Refined(bound, input, branch.in[0], edges[i].successor == 0, edges[i].from, depth);
      }
      all = all == kNone ? bound
                         : prologue_.AddBound({.rule = Bound::kUnion, .in = {all, bound, bound}});
    }
    return all;
  }

  // Narrows the bound of `value` by a condition that was tested in `block`, if that mentions it.
  uint32_t Refined(uint32_t bound, NodeId value, NodeId condition, bool outcome, BlockId block,
                   int depth) {
    const Node& test = graph_[condition];
    if (!IsIntegerComparison(graph_, condition) || (test.in[0] != value && test.in[1] != value)) {
      return bound;
    }
    const bool is_left = test.in[0] == value;
    const uint32_t other = BoundOf(test.in[is_left ? 1 : 0], block, depth);
    return prologue_.AddBound({.rule = Bound::kRefine,
                               .op = test.op,
                               .is_left = is_left,
                               .outcome = outcome,
                               .in = {bound, other, other}});
  }

  const StructuredGraph& graph_;
  PrologueBuilder& prologue_;
  LaunchInvariants invariants_;
  std::vector<Test> tests_;
  std::vector<uint32_t> last_test_;  // By node.
  absl::flat_hash_map<uint64_t, uint32_t> known_;
};

class GuardRemover final : public Copier {
 public:
  GuardRemover(const StructuredGraph& source, Builder& builder, PrologueBuilder& prologue)
      : Copier(source, builder), prover_(source, prologue) {}

 private:
  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    return node.op == Op::kGuard && prover_.Prove(node.in[0], node.block) ? kNoNode
                                                                          : Copier::CopyFixed(id);
  }

  Prover prover_;
};

}  // namespace

std::optional<StructuredGraph> RemoveProvedGuards(const StructuredGraph& graph,
                                                  Compilation& compilation) {
  if (!compilation.prologue.may_assume()) return std::nullopt;
  return CopyWith<GuardRemover>(graph, compilation.prologue);
}

}  // namespace sunda

// Moves loads and Guards out of the loops that do not change them, and replaces a range check on a
// loop's counter by one check of both its ends. Floating nodes are hoisted by the schedule.
//
// Only what the first iteration is sure to reach is moved, and it runs only if the loop is entered.
// So a hoisted load cannot fault, and a hoisted Guard fails only if the loop would have left the
// kernel.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "graph/fold.h"
#include "graph/loops.h"
#include "phases/copier.h"
#include "phases/phases.h"
#include "phases/scalar/memory.h"

namespace sunda {
namespace {

// What to do before one loop.
struct Plan {
  std::vector<NodeId> from_header;  // Loads and Guards, in order.
  std::vector<NodeId> from_body;
  std::vector<NodeId> range_checks;  // Guards.
};

class Planner {
 public:
  Planner(const StructuredGraph& graph, BlockId header)
      : graph_(graph),
        header_(header),
        begin_(graph.block(header).begin),
        end_(graph.block(graph.block(header).latch).end) {}

  Plan Make() {
    is_invariant_.resize(end_ - begin_);
    for (NodeId id = begin_; id < end_; ++id) {
      if (WritesItsAliasClass(graph_[id])) written_.push_back(graph_[id].access().alias_class);
      writes_all_ |= ChangesAllMemory(graph_[id]);
    }
    const BlockId latch = graph_.block(header_).latch;
    bool first_iteration_gets_here = true;
    BlockId farthest = header_;  // That an edge so far goes to, within the loop.
    for (BlockId id = header_; id <= latch && first_iteration_gets_here; ++id) {
      const Block& block = graph_.block(id);
      // What follows an inner loop may rely on the test that ended it.
      if (block.loop != header_) break;
      // Dominating the latch is not enough: an edge may skip the block for one that never gets
      // there.
      const bool always_runs = farthest == id;
      for (const BlockId successor : block.successors) {
        if (successor <= latch) farthest = std::max(farthest, successor);
      }
      bool all_hoisted = true;
      for (NodeId node = block.begin; node < block.terminator(); ++node) {
        all_hoisted &= Visit(node, always_runs);
      }
      // Whether the loop is entered can be asked beforehand, if the header's test needs nothing
      // else.
      first_iteration_gets_here =
          !LeavesLoop(graph_, header_, id) ||
          (id == header_ && all_hoisted && StayingSuccessor(graph_, header_));
    }
    return std::move(plan_);
  }

 private:
  bool IsInvariant(NodeId id) const { return id < begin_ || is_invariant_[id - begin_] != 0; }

  // Returns false for a fixed node that stays.
  bool Visit(NodeId id, bool always_runs) {
    const Node& node = graph_[id];
    const auto invariant = [&](NodeId input) { return IsInvariant(input); };
    if (node.op == Op::kPhi) return true;
    if (!Has(node.op, kFixed)) {
      is_invariant_[id - begin_] = std::ranges::all_of(graph_.inputs(id), invariant) ? 1 : 0;
      return true;
    }
    if (!always_runs || (node.op != Op::kGuard && node.op != Op::kLoad)) return false;
    const bool can_move = node.op == Op::kGuard
                              ? IsInvariant(node.in[0])
                              : !writes_all_ && std::ranges::all_of(graph_.inputs(id), invariant) &&
                                    std::ranges::count(written_, node.access().alias_class) == 0;
    if (can_move) {
      is_invariant_[id - begin_] = 1;
      (node.block == header_ ? plan_.from_header : plan_.from_body).push_back(id);
    } else if (node.op == Op::kGuard && node.block != header_ && IsRangeCheck(node.in[0])) {
      plan_.range_checks.push_back(id);
    }
    return can_move;
  }

  // counter + invariant <u invariant, in a loop that is sure to count up by one to its limit.
  bool IsRangeCheck(NodeId condition) {
    const Node& test = graph_[condition];
    if ((test.op != Op::kBelow && test.op != Op::kLt) || !IsIntegerComparison(graph_, condition) ||
        !IsInvariant(test.in[1])) {
      return false;
    }
    const std::optional<Counter> counter = FindCounter(graph_, header_);
    if (!counter || !counter->phi_is_left || !counter->outcome || !IsInvariant(counter->limit) ||
        IntegerConstant(graph_, counter->step) != 1) {
      return false;
    }
    NodeId index = test.in[0];
    for (int terms = 0; terms < 3 && graph_[index].op == Op::kAdd; ++terms) {
      const Node& sum = graph_[index];
      if (!IsInvariant(sum.in[0]) && !IsInvariant(sum.in[1])) return false;
      index = sum.in[IsInvariant(sum.in[0]) ? 1 : 0];
    }
    if (!single_exit_) single_exit_ = LeavesOnlyFromHeader(graph_, header_);
    return index == counter->phi && *single_exit_;
  }

  const StructuredGraph& graph_;
  const BlockId header_;
  const NodeId begin_, end_;
  std::vector<uint8_t> is_invariant_;
  std::vector<uint32_t> written_;  // Alias classes.
  bool writes_all_ = false;
  std::optional<bool> single_exit_;
  Plan plan_;
};

class Hoister final : public Copier {
 public:
  Hoister(const StructuredGraph& source, Builder& builder, const std::vector<Plan>& plans,
          PrologueBuilder& prologue)
      : Copier(source, builder),
        plans_(plans),
        prologue_(prologue),
        invariants_(builder.graph(), prologue),
        hoisted_(source.node_count()) {}

 private:
  NodeId CopyFixed(NodeId id) override {
    return hoisted_[id] ? *hoisted_[id] : Copier::CopyFixed(id);
  }

  bool EnterLoop(BlockId header) override {
    const Plan& plan = plans_[header];
    for (const NodeId id : plan.from_header) Hoist(id, header);
    if (!plan.from_body.empty() || !plan.range_checks.empty()) HoistFromBody(plan, header);
    ForgetLoopBody(header);
    return true;
  }

  void Hoist(NodeId id, BlockId header) {
    if (!is_live(id)) return;
    b_.SetPosition(source_[id].position);
    if (source_[id].op == Op::kLoad) {
      hoisted_[id] = Copier::CopyFixed(id);
      SetMapping(id, *hoisted_[id]);
    } else {
      Guard(id, Map(source_[id].in[0]), header);
    }
  }

  void Guard(NodeId guard, NodeId condition, BlockId header) {
    hoisted_[guard] = kNoNode;
    if (IntegerConstant(b_.graph(), condition) == 1) return;
    b_.Fixed(Op::kGuard, Type::kVoid, {{condition, StateBeforeLoop(header)}},
             source_[guard].payload);
  }

  NodeId IsEntered(BlockId header) {
    const std::optional<int> stay = StayingSuccessor(source_, header);
    if (!stay) return b_.Bool(true);
    const NodeId condition = Map(source_.terminator(header).in[0]);
    const NodeId is_entered = *stay == 0 ? condition : b_.Unary(Op::kNot, condition);
    // What stands under a branch cannot be hoisted again, from the outer loop.
    const bool is_assumed =
        source_.block(header).loop_depth > 1 && prologue_.may_assume() &&
        !IsConstant(b_.graph(), is_entered) && invariants_.contains(is_entered) &&
        prologue_.AssumeValue(invariants_.StepOf(is_entered), Value::Bool(true));
    return is_assumed ? b_.Bool(true) : is_entered;
  }

  void HoistFromBody(const Plan& plan, BlockId header) {
    std::vector<NodeId> loads;
    std::vector<NodeId> values;
    for (const NodeId id : plan.from_body) {
      if (source_[id].op != Op::kLoad || !is_live(id)) continue;
      loads.push_back(id);
      values.push_back(b_.Constant(source_[id].type, {}));
    }
    const Label entered = b_.NewLabel();
    const Label done = b_.NewLabel();
    b_.If(IsEntered(header), entered, {}, done, values);
    if (b_.Bind(entered)) {
      for (const NodeId id : plan.from_body) Hoist(id, header);
      for (const NodeId id : plan.range_checks) CheckBothEnds(id, header);
      std::ranges::transform(loads, values.begin(), [&](NodeId load) { return Map(load); });
      b_.Goto(done, values);
    }
    b_.Bind(done);
    for (size_t i = 0; i < loads.size(); ++i) hoisted_[loads[i]] = b_.merged(i);
  }

  // If first <= last the index did not wrap on the way, so it took no value outside them.
  void CheckBothEnds(NodeId guard, BlockId header) {
    const Counter counter = *FindCounter(source_, header);
    const Node& test = source_[source_[guard].in[0]];
    b_.SetPosition(source_[guard].position);
    const NodeId first = Map(test.in[0]);
    const NodeId trips = b_.Binary(Op::kSub, Map(counter.limit), Map(counter.initial));
    const NodeId last =
        b_.Binary(Op::kAdd, b_.Binary(Op::kAdd, first, trips), b_.Integer(b_.type(first), -1));
    const NodeId wraps = b_.Compare(test.op, last, first);
    const NodeId last_passes = b_.Compare(test.op, last, Map(test.in[1]));
    Guard(guard, b_.Binary(Op::kAnd, last_passes, b_.Unary(Op::kNot, wraps)), header);
  }

  const std::vector<Plan>& plans_;
  PrologueBuilder& prologue_;
  LaunchInvariants invariants_;  // Of the new graph.
  std::vector<std::optional<NodeId>> hoisted_;
};

std::optional<StructuredGraph> HoistOneLevel(const StructuredGraph& graph,
                                             PrologueBuilder& prologue) {
  std::vector<Plan> plans;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    if (!graph.block(block).is_loop_header()) continue;
    Plan plan = Planner(graph, block).Make();
    if (plan.from_header.empty() && plan.from_body.empty() && plan.range_checks.empty()) continue;
    plans.resize(graph.block_count());
    plans[block] = std::move(plan);
  }
  if (plans.empty()) return std::nullopt;
  return CopyWith<Hoister>(graph, plans, prologue);
}

}  // namespace

// Twice, for the row of a matrix that two nested loops use.
std::optional<StructuredGraph> HoistFromLoops(const StructuredGraph& graph,
                                              Compilation& compilation) {
  return ApplyTwice(graph, [&](const StructuredGraph& source) {
    return HoistOneLevel(source, compilation.prologue);
  });
}

}  // namespace sunda

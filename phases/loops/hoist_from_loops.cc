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
#include "phases/loops/inductions.h"
#include "phases/phases.h"
#include "phases/scalar/memory.h"

namespace sunda {
namespace {

// What to do before one loop.
struct Plan {
  std::vector<NodeId> from_header;  // Loads and Guards, in order.
  std::vector<NodeId> from_body;
  std::vector<NodeId> range_checks;  // Guards.
  CountedLoop counted;               // If there are any of those.
};

// The loads and Guards that can move, in order. `staying` gets the body's other Guards that every
// trip reaches.
std::vector<NodeId> FindInvariants(const StructuredGraph& graph, BlockId header,
                                   bool has_unchecked_loads, std::vector<NodeId>& staying) {
  const NodeId begin = graph.block(header).begin;
  const NodeId end = graph.block(graph.block(header).latch).end;
  std::vector<uint32_t> written;  // Alias classes.
  bool loads_stay = false;
  for (NodeId id = begin; id < end; ++id) {
    if (WritesItsAliasClass(graph[id])) written.push_back(graph[id].access().alias_class);
    loads_stay |= ChangesAllMemory(graph[id]);
  }
  std::ranges::sort(written);
  std::vector<uint8_t> is_invariant(end - begin);
  const auto invariant = [&](NodeId id) { return id < begin || is_invariant[id - begin] != 0; };
  const auto can_move = [&](const Node& node) {
    if (node.op == Op::kGuard) return invariant(node.in[0]);
    return node.op == Op::kLoad && !loads_stay && invariant(node.in[0]) && invariant(node.in[1]) &&
           !std::ranges::binary_search(written, node.access().alias_class);
  };

  const std::vector<BlockId> blocks = BlocksOfEveryTrip(graph, header);
  std::vector<NodeId> moved;
  bool keeps_any = false;
  for (NodeId id = graph.end_of_phis(header); id < graph.block(blocks.back()).end; ++id) {
    const Node& node = graph[id];
    // Whether the loop is entered can be asked beforehand, if the header's test needs nothing else.
    if (id == graph.block(header).terminator() && keeps_any && LeavesLoop(graph, header, header)) {
      break;
    }
    if (!Has(node.op, kFixed)) {
      is_invariant[id - begin] = std::ranges::all_of(graph.inputs(id), invariant) ? 1 : 0;
    } else if (!std::ranges::binary_search(blocks, node.block)) {
      continue;
    } else if (can_move(node)) {
      is_invariant[id - begin] = 1;
      moved.push_back(id);
    } else {
      keeps_any = true;
      // Any Guard may be what keeps an unchecked load in bounds.
      loads_stay |= node.op == Op::kGuard && has_unchecked_loads;
      if (node.op == Op::kGuard && node.block != header) staying.push_back(id);
    }
  }
  return moved;
}

// index <u invariant, where the index goes up by one in each trip.
bool IsRangeCheck(const Inductions& loop, NodeId condition) {
  const Node& test = loop.graph()[condition];
  return (test.op == Op::kBelow || test.op == Op::kLt) &&
         loop.graph()[test.in[0]].type == Type::kI32 && loop.IsInvariant(test.in[1]) &&
         loop.ConstantStep(test.in[0]) == 1;
}

Plan PlanFor(const StructuredGraph& graph, BlockId header, bool has_unchecked_loads) {
  Plan plan{};
  const std::vector<NodeId> moved =
      FindInvariants(graph, header, has_unchecked_loads, plan.range_checks);
  for (const NodeId id : moved) {
    (graph[id].block == header ? plan.from_header : plan.from_body).push_back(id);
  }
  if (plan.range_checks.empty()) return plan;
  const Inductions loop(graph, header, moved);
  // The loop must be sure to make all its trips, and not to wrap its counter.
  const bool runs_to_bound =
      loop.counted() && !loop.counted()->is_inclusive && LeavesOnlyFromHeader(graph, header);
  std::erase_if(plan.range_checks, [&](NodeId guard) {
    return !runs_to_bound || !IsRangeCheck(loop, graph[guard].in[0]);
  });
  if (runs_to_bound) plan.counted = *loop.counted();
  return plan;
}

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
    const NodeId is_entered = MapIsEntered(header);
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
    const CountedLoop& counted = plans_[header].counted;
    const Node& test = source_[source_[guard].in[0]];
    b_.SetPosition(source_[guard].position);
    const NodeId first = Map(test.in[0]);
    const NodeId trips = b_.Binary(Op::kSub, Map(counted.bound), Map(counted.initial));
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
                                             Compilation& compilation) {
  std::vector<Plan> plans;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    if (!graph.block(block).is_loop_header()) continue;
    Plan plan = PlanFor(graph, block, compilation.program.HasUncheckedLoads());
    if (plan.from_header.empty() && plan.from_body.empty() && plan.range_checks.empty()) continue;
    plans.resize(graph.block_count());
    plans[block] = std::move(plan);
  }
  if (plans.empty()) return std::nullopt;
  return CopyWith<Hoister>(graph, plans, compilation.prologue);
}

}  // namespace

// Twice, for the row of a matrix that two nested loops use.
std::optional<StructuredGraph> HoistFromLoops(const StructuredGraph& graph,
                                              Compilation& compilation) {
  return ApplyTwice(
      graph, [&](const StructuredGraph& source) { return HoistOneLevel(source, compilation); });
}

}  // namespace sunda

#include "phases/vector/inner_loops.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "phases/copier.h"
#include "phases/vector/body.h"

namespace sunda {
namespace {

// Vectors spill far more bytes.
constexpr NodeId kMaxNodes = 400;

// If a trip may deoptimize, the later ones must not first make trips of an inner loop that it does
// not: they were never meant to run, and might not end.
bool CanGiveUpInTime(const Divergence& body) {
  const Scope& scope = body.scope();
  for (BlockId block = scope.first() + 1; block <= scope.last(); ++block) {
    if (scope.graph.block(block).is_loop_header() && !body.IsFull(block)) return !body.has_exits();
  }
  return true;
}

bool CanRun(const Divergence& body) { return body.has_body() && CanGiveUpInTime(body); }

// Whether the rest is sure to take the branches that the dry run took, and to pass its Guards. A
// load may give something else the second time: the dry run lacks the stores, and other threads can
// reach any memory but what no item writes of the launch heap.
bool BranchesRepeat(const Inductions& loop) {
  const StructuredGraph& graph = loop.graph();
  std::vector<NodeId> effects;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (Has(graph[id].op, kEffect)) effects.push_back(id);
  }
  const auto is_constant = [&](NodeId load) {
    return graph[graph[load].in[0]].op == Op::kHeapBase &&
           std::ranges::all_of(effects,
                               [&](NodeId effect) { return Commute(graph, load, effect); });
  };
  std::vector<bool> may_differ(loop.end() - loop.begin());
  for (NodeId id = loop.begin(); id < loop.end(); ++id) {
    if (graph[id].op == Op::kDeoptimize) return false;
    may_differ[id - loop.begin()] = graph[id].op == Op::kLoad && !is_constant(id);
  }
  const auto differs = [&](NodeId id) {
    return id >= loop.begin() && may_differ[id - loop.begin()];
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (NodeId id = loop.begin(); id < loop.end(); ++id) {
      const Node& node = graph[id];
      if (node.op == Op::kIf || node.op == Op::kGuard) {
        if (differs(node.in[0])) return false;
        continue;
      }
      if (differs(id) || std::ranges::none_of(graph.inputs(id), differs)) continue;
      may_differ[id - loop.begin()] = changed = true;
    }
  }
  return true;
}

class LoopVectorizer final : public Copier {
 public:
  LoopVectorizer(const StructuredGraph& source, Builder& builder, const Schedule& schedule,
                 std::span<const LoopPlan> plans, Compilation& compilation)
      : Copier(source, builder), schedule_(schedule), plans_(plans), compilation_(compilation) {}

 private:
  bool EnterLoop(BlockId header) override {
    const auto plan = std::ranges::find(plans_, header, &LoopPlan::header);
    if (plan == plans_.end() || !InnerLoop::MayQualify(source_, schedule_, header)) return true;
    loop_.emplace(source_, schedule_, header, compilation_.program);
    if (!loop_->qualifies() || loop_->max_lanes() < plan->lanes) return true;
    plan_ = &*plan;
    compilation_.has_loop_in_lanes = true;
    compilation_.Count("vectorize-loop");
    if (loop_->has_dry_run()) compilation_.Count("dry-run");
    if (loop_->dependences().needs_test()) compilation_.Count("overlap-test");
    const NodeId first = Map(loop_->body().scope().index);
    overlaps_ = loop_->dependences().EmitOverlapTest(b_, mapping_, first, plan->lanes);
    return true;
  }

  // Between the header's Phi and its test.
  void EnterBlock(BlockId block) override {
    if (plan_ == nullptr) return;
    const LoopPlan& plan = *std::exchange(plan_, nullptr);
    const NodeId counter = loop_->body().scope().index;
    const NodeId bound = Map(loop_->bound());
    const NodeId limit =
        b_.Select(overlaps_, b_.I32(INT32_MIN), EmitLimit(b_, bound, plan.lanes - 1));
    const Label whole = b_.NewLabel();
    const Label remainder = b_.NewLabel();
    const Label give_up = b_.NewLabel();
    const Label scalar = b_.NewLabel();

    b_.SetPosition(source_.terminator(block).position);
    const BlockId header = b_.BeginLoop({{Map(counter)}});
    const NodeId index = b_.merged(0);
    b_.Narrow(index, source_.stamp(counter));
    b_.If(b_.Compare(Op::kLt, index, limit), whole, remainder);
    b_.Bind(whole);
    const auto write = [&](const Divergence& body) {
      if (b_.is_open()) Body(body, plan.lanes, b_, mapping_).WriteUnmasked(index, give_up, {});
    };
    if (loop_->has_dry_run()) write(loop_->dry_run());
    write(loop_->body());
    if (b_.is_open()) b_.EndLoop(header, {{b_.Binary(Op::kAdd, index, b_.I32(plan.lanes))}});

    if (b_.Bind(remainder)) {
      if (plan.masks_remainder) WriteRemainder(index, bound, plan.lanes, scalar);
      if (b_.is_open()) b_.Goto(scalar, {{index}});
    }
    if (b_.Bind(give_up)) b_.Goto(scalar, {{index}});
    if (b_.Bind(scalar)) SetMapping(counter, b_.merged(0));
    if (source_.block(block).latch > block + 1) {
      compilation_.branching_lanes = std::max(compilation_.branching_lanes, plan.lanes);
    }
  }

  // Leaves a block open for when it has nothing to do.
  void WriteRemainder(NodeId index, NodeId bound, int lanes, Label done) {
    const std::optional<Divergence> masked = loop_->MaskedBody();
    if (!masked) return;
    compilation_.Count("mask-remainder");
    const Label some = b_.NewLabel();
    const Label none = b_.NewLabel();
    const NodeId is_left = b_.Compare(Op::kLt, index, bound);
    b_.If(b_.Binary(Op::kAnd, is_left, b_.Unary(Op::kNot, overlaps_)), some, none);
    if (b_.Bind(some))
      Body(*masked, lanes, b_, mapping_).WriteMasked(index, b_.Binary(Op::kSub, bound, index));
    if (b_.is_open()) b_.Goto(done, {{bound}});
    b_.Bind(none);
  }

  const Schedule& schedule_;
  const std::span<const LoopPlan> plans_;
  Compilation& compilation_;
  std::optional<InnerLoop> loop_;
  const LoopPlan* plan_ = nullptr;  // Of the loop that is about to begin.
  NodeId overlaps_ = kNoNode;
};

}  // namespace

bool InnerLoop::MayQualify(const StructuredGraph& graph, const Schedule& schedule, BlockId header) {
  const Block& head = graph.block(header);
  if (!head.is_loop_header() || graph.block(head.latch).end - head.begin > kMaxNodes) return false;
  const auto is_fixed = [&](NodeId id) { return Has(graph[id].op, kFixed); };
  // The counter and the test.
  if (std::ranges::count_if(schedule.nodes(header), is_fixed) != 2) return false;
  bool stores = false;
  for (BlockId block = header + 1; block <= head.latch; ++block) {
    if (graph.terminator(block).op != Op::kDeoptimize && LeavesLoop(graph, header, block)) {
      return false;
    }
    stores |= std::ranges::any_of(schedule.nodes(block),
                                  [&](NodeId id) { return graph[id].op == Op::kStore; });
  }
  return stores;
}

InnerLoop::InnerLoop(const StructuredGraph& graph, const Schedule& schedule, BlockId header,
                     Program& program)
    : inductions_(graph, header),
      dependences_(inductions_, [&](NodeId id) { return schedule.block_of(id) != kNoBlock; }) {
  if (!dependences_.allows_lanes()) return;
  const Scope scope{graph, schedule, inductions_.counted()->counter, header};
  body_.emplace(scope, BodySort::kUnmasked);
  // Such a load may be valid only because an earlier trip did not deoptimize.
  if (body_->has_exits() && program.HasUncheckedLoads()) {
    body_.reset();
    return;
  }
  if (CanRun(*body_)) return;
  const bool can_split = !body_->has_body() && BranchesRepeat(inductions_) &&
                         CanRun(dry_run_.emplace(scope, BodySort::kDryRun)) &&
                         CanRun(body_.emplace(scope, BodySort::kUnguarded));
  if (!can_split) body_.reset();
}

std::optional<Divergence> InnerLoop::MaskedBody() const {
  if (has_dry_run() || body_->has_exits()) return std::nullopt;
  std::optional<Divergence> masked(std::in_place, body_->scope(), BodySort::kMasked);
  return masked->has_body() ? std::move(masked) : std::nullopt;
}

StructuredGraph VectorizeLoops(const StructuredGraph& graph, const Schedule& schedule,
                               std::span<const LoopPlan> plans, Compilation& compilation) {
  return CopyWith<LoopVectorizer>(graph, schedule, plans, compilation);
}

}  // namespace sunda

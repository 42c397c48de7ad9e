#include "phases/vector/item_loop.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "phases/copier.h"
#include "phases/vector/body.h"
#include "phases/vector/divergence.h"

namespace sunda {
namespace {

// One straggler is no reason to refill: the items beside it may all be alike.
constexpr int kMostIdleVectors = 12;

// An edge is seldom wider.
constexpr int kItemsBeforeRetry = 8;

// It is a Copier for the invariant nodes alone.
class ItemLoop final : public Copier {
 public:
  ItemLoop(const Scope& items, Builder& builder) : Copier(items.graph, builder) {
    b_.SetPosition(0);
    start_ = b_.Floating(Op::kSpanStart, Type::kI32);
    end_ = b_.Floating(Op::kSpanEnd, Type::kI32);
    b_.Narrow(start_, Stamp::Between(0, INT32_MAX - 1));
    b_.Narrow(end_, Stamp::Between(1, INT32_MAX));
  }

  void WriteOneBody(const Divergence& body, int lanes) {
    WriteMasked(body, lanes, start_, end_);
    b_.Return();
  }

  void WriteBodies(const Divergence& unmasked, const Divergence& remainder,
                   const Divergence* refilling, const ItemPlan& plan) {
    const Label rest = b_.NewLabel();
    const Label refill = b_.NewLabel();
    const Label retry = b_.NewLabel();
    const Label finished = b_.NewLabel();
    const BlockId outer = BeginLoop({{start_}});
    const BlockId inner = BeginLoop({{b_.merged(0), b_.I32(0)}});
    const NodeId index = b_.merged(0);
    Body::Sampling sampling{.idleness = b_.merged(1)};
    if (refilling != nullptr) sampling = {refilling->refilled(), plan.sparse_lanes, b_.merged(1)};

    Continue(b_.Compare(Op::kLt, index, EmitLimit(b_, end_, plan.lanes - 1)), rest);
    const NodeId idleness =
        Body(unmasked, plan.lanes, b_, mapping_).WriteUnmasked(index, rest, sampling);
    NodeId next = kNoNode;
    if (b_.is_open()) {
      b_.SetPosition(0);
      next = b_.Binary(Op::kAdd, index, b_.I32(plan.lanes));
      if (refilling != nullptr) {
        Continue(b_.Compare(Op::kLt, idleness, b_.I32(kMostIdleVectors * plan.lanes + 1)), refill);
      }
      b_.EndLoop(inner, {{next, idleness}});
    }

    if (b_.Bind(refill)) {
      Continue(b_.Compare(Op::kLt, next, end_), finished);
      next = Body(*refilling, plan.lanes, b_, mapping_).WriteRefilling(next, end_);
      if (b_.is_open()) b_.Goto(retry, {{next}});
    }

    b_.Bind(rest);
    b_.SetPosition(0);
    Continue(b_.Compare(Op::kLt, index, end_), finished);
    b_.Fixed(Op::kUnlikely, Type::kVoid, {});
    next = Advance(index, end_, std::max(kItemsBeforeRetry, plan.remainder_lanes));
    WriteMasked(remainder, plan.remainder_lanes, index, next);
    b_.Goto(retry, {{next}});

    b_.Bind(retry);
    b_.Fixed(Op::kUnlikely, Type::kVoid, {});
    b_.EndLoop(outer, {{b_.merged(0)}});
    b_.Bind(finished);
    b_.Return();
  }

 private:
  // Its first Phi is an index, which never passes the end of the span.
  BlockId BeginLoop(Builder::Nodes initial) {
    const BlockId header = b_.BeginLoop(initial);
    b_.Narrow(b_.merged(0), Stamp::Between(0, INT32_MAX));
    return header;
  }

  void Continue(NodeId condition, Label otherwise) {
    const Label next = b_.NewLabel();
    b_.If(condition, next, otherwise);
    b_.Bind(next);
  }

  NodeId Advance(NodeId index, NodeId end, int items) {
    const NodeId left = b_.Binary(Op::kSub, end, index);
    return b_.Binary(Op::kAdd, index,
                     items == 1 ? b_.I32(1) : b_.Binary(Op::kMin, left, b_.I32(items)));
  }

  void WriteMasked(const Divergence& body, int lanes, NodeId first, NodeId end) {
    const Label done = b_.NewLabel();
    const BlockId header = BeginLoop({{first}});
    const NodeId index = b_.merged(0);
    Continue(b_.Compare(Op::kLt, index, end), done);
    Body(body, lanes, b_, mapping_).WriteMasked(index, b_.Binary(Op::kSub, end, index));
    b_.SetPosition(0);
    if (b_.is_open()) b_.EndLoop(header, {{Advance(index, end, lanes)}});
    b_.Bind(done);
  }

  NodeId start_;
  NodeId end_;
};

}  // namespace

Scope ScopeOfItems(const StructuredGraph& graph, const Schedule& schedule,
                   const Compilation& compilation) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op == Op::kParam && graph[id].index() == compilation.prologue.argument_count()) {
      return {graph, schedule, id};
    }
  }
  return {graph, schedule, kNoNode};
}

std::optional<StructuredGraph> WriteItemLoop(const Scope& items, const ItemPlan& plan,
                                             Compilation& compilation) {
  const StructuredGraph& graph = items.graph;
  const auto sort_for = [](int lanes) {
    return lanes == 1 ? BodySort::kScalar : BodySort::kMasked;
  };
  std::optional<Divergence> unmasked;
  if (plan.lanes > 1 && !unmasked.emplace(items, BodySort::kUnmasked).has_body()) unmasked.reset();
  const Divergence masked(items, sort_for(unmasked ? plan.remainder_lanes : plan.lanes));
  if (!masked.has_body()) return std::nullopt;

  std::optional<Divergence> refilling;
  if (unmasked && plan.sparse_lanes != 0) {
    const std::vector<BlockId> loops = unmasked->FindUnevenLoops();
    if (loops.size() == 1 && !refilling.emplace(items, BodySort::kRefilling, loops[0]).has_body()) {
      refilling.reset();
    }
  }

  Builder builder(graph.method(), graph.shared_origins(),
                  (unmasked ? 4 : 2) * graph.node_count() + 32);
  ItemLoop loop(items, builder);
  if (unmasked) {
    loop.WriteBodies(*unmasked, masked, refilling ? &*refilling : nullptr, plan);
  } else {
    loop.WriteOneBody(masked, plan.lanes);
  }
  if (plan.lanes > 1) compilation.Count(unmasked ? "vectorize-items" : "mask-items");
  if (refilling) compilation.Count("refill");
  compilation.lanes = plan.lanes;
  return builder.Finish();
}

}  // namespace sunda

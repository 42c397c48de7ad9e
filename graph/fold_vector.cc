// Rules for vectors and masks. Vector code is made from scalar code that was folded already, so
// these are only for what the vectorizer itself adds.

#include <optional>

#include "graph/evaluate.h"
#include "graph/fold.h"

namespace sunda {
namespace {

NodeId FoldLaneSelect(Builder& b, const Candidate& node) {
  const StructuredGraph& graph = b.graph();
  const auto [op, type, mask, if_set, if_clear] = node;
  if (const std::optional<int64_t> all = IntegerConstant(graph, mask)) {
    return *all != 0 ? if_set : if_clear;
  }
  if (if_set == if_clear || graph[if_clear].op == Op::kUndefined) return if_set;
  if (graph[if_set].op == Op::kUndefined) return if_clear;
  // Select(!m, x, y)  =>  Select(m, y, x)
  if (graph[mask].op == Op::kNot) return b.Select(graph[mask].in[0], if_clear, if_set);
  if (ElementOf(type) != Type::kBool) return kNoNode;
  // Select(m, p, q)  =>  (p & m) | (q & !m)
  const NodeId chosen = b.Binary(Op::kAnd, if_set, mask);
  return b.Binary(Op::kOr, chosen, b.Binary(Op::kAnd, if_clear, b.Unary(Op::kNot, mask)));
}

// Stamps decide `m & none` and `m | all`.
NodeId FoldMaskLogic(const StructuredGraph& graph, const Candidate& node) {
  // !!m  =>  m
  if (node.op == Op::kNot) return graph[node.x].op == Op::kNot ? graph[node.x].in[0] : kNoNode;
  if (node.op != Op::kAnd && node.op != Op::kOr) return kNoNode;
  // m & m, m & all, m | none  =>  m
  const int64_t neutral = node.op == Op::kAnd ? 1 : 0;
  return node.x == node.y || IntegerConstant(graph, node.y) == neutral ? node.x : kNoNode;
}

}  // namespace

NodeId FoldVector(Builder& b, const Candidate& node) {
  const StructuredGraph& graph = b.graph();
  const Node x = graph[node.x];
  switch (node.op) {
    case Op::kBroadcast:
      if (x.op == Op::kUndefined) return b.Undefined(node.type);
      return x.op == Op::kConstant ? b.Constant(node.type, x.value()) : kNoNode;
    case Op::kRamp:
      return IntegerConstant(graph, node.y) == 0 ? b.Broadcast(node.x, LanesOf(node.type))
                                                 : kNoNode;
    case Op::kAnyLane:
      if (x.op == Op::kBroadcast) return x.in[0];
      return x.op == Op::kConstant ? b.Constant(node.type, x.value()) : kNoNode;
    case Op::kCountLanes:
      return x.op == Op::kConstant ? b.I32(x.value().i32() * LanesOf(x.type)) : kNoNode;
    case Op::kSelect: return FoldLaneSelect(b, node);
    default: break;
  }
  if (!Has(node.op, kArithmetic)) return kNoNode;
  const auto known = [&](NodeId id) { return id == kNoNode || IsConstant(graph, id); };
  if (known(node.x) && known(node.y) && known(node.z)) {
    const auto value = [&](NodeId id) { return id == kNoNode ? Value{} : graph[id].value(); };
    return b.Constant(node.type, Evaluate(node.op, ElementOf(node.type), ElementOf(x.type),
                                          x.value(), value(node.y), value(node.z)));
  }
  return ElementOf(x.type) == Type::kBool ? FoldMaskLogic(graph, node) : kNoNode;
}

}  // namespace sunda

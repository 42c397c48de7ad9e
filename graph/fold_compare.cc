// Folding rules for comparisons, logic on conditions, and Select.

#include <bit>
#include <cstdint>
#include <optional>

#include "graph/fold.h"

namespace sunda {
namespace {

// Whether the node is a Select between two constants, as a language without conditions as values
// makes.
bool IsFlag(const StructuredGraph& graph, NodeId id) {
  const Node& node = graph[id];
  return node.op == Op::kSelect && IsConstant(graph, node.in[1]) && IsConstant(graph, node.in[2]);
}

}  // namespace

NodeId FoldComparison(Builder& b, const Candidate& node) {
  const auto [op, type, x, y, z] = node;
  const StructuredGraph& graph = b.graph();
  // x != y  =>  !(x == y)
  if (op == Op::kNe) return b.Unary(Op::kNot, b.Compare(Op::kEq, x, y));
  if (IsFloat(b.type(x))) return kNoNode;
  // x <= y  =>  !(y < x)
  if (op == Op::kLe) return b.Unary(Op::kNot, b.Compare(Op::kLt, y, x));
  // x == x  =>  true
  if (x == y) return b.Bool(op == Op::kEq);
  // x <u y  =>  x < y, if neither is negative
  if (op == Op::kBelow && graph.stamp(x).low >= 0 && graph.stamp(y).low >= 0) {
    return b.Compare(Op::kLt, x, y);
  }

  // (p ? c1 : c2) < c3  =>  p ? c1 < c3 : c2 < c3
  if (IsFlag(graph, x) && IsConstant(graph, y)) {
    const Node flag = graph[x];
    const NodeId if_true = b.Compare(op, flag.in[1], y);
    return b.Select(flag.in[0], if_true, b.Compare(op, flag.in[2], y));
  }
  if (IsConstant(graph, x) && IsFlag(graph, y)) {
    const Node flag = graph[y];
    const NodeId if_true = b.Compare(op, x, flag.in[1]);
    return b.Select(flag.in[0], if_true, b.Compare(op, x, flag.in[2]));
  }
  // x % 2^k == 0  =>  (x & 2^k - 1) == 0
  if (const auto rest = MatchWithConstant(graph, x, Op::kRem);
      rest && op == Op::kEq && IntegerConstant(graph, y) == 0 && rest->constant > 0 &&
      std::has_single_bit(static_cast<uint64_t>(rest->constant))) {
    const NodeId low_bits = b.Integer(b.type(x), rest->constant - 1);
    return b.Compare(op, b.Binary(Op::kAnd, rest->input, low_bits), y);
  }
  // x + c1 == c2  =>  x == c2 - c1
  if (const auto sum = MatchWithConstant(graph, x, Op::kAdd);
      sum && op == Op::kEq && IsConstant(graph, y)) {
    return b.Compare(op, sum->input, b.Binary(Op::kSub, y, b.Integer(b.type(x), sum->constant)));
  }
  return kNoNode;
}

NodeId FoldLogic(Builder& b, const Candidate& node) {
  const auto [op, type, x, y, z] = node;
  const StructuredGraph& graph = b.graph();
  // !!p  =>  p
  if (op == Op::kNot) return graph[x].op == Op::kNot ? graph[x].in[0] : kNoNode;
  // p & p  =>  p;  p ^ p  =>  false
  if (x == y) return op == Op::kXor ? b.Bool(false) : x;
  if (const std::optional<int64_t> c = IntegerConstant(graph, y)) {
    // p ^ true  =>  !p
    if (op == Op::kXor) return c == 0 ? x : b.Unary(Op::kNot, x);
    // p & true  =>  p;  p & false  =>  false
    return (c != 0) == (op == Op::kAnd) ? x : y;
  }
  // !p & !q  =>  !(p | q)
  if (op != Op::kXor && graph[x].op == Op::kNot && graph[y].op == Op::kNot) {
    return b.Unary(Op::kNot,
                   b.Binary(op == Op::kAnd ? Op::kOr : Op::kAnd, graph[x].in[0], graph[y].in[0]));
  }
  return kNoNode;
}

NodeId FoldSelect(Builder& b, const Candidate& node) {
  const auto [op, type, p, x, y] = node;
  const StructuredGraph& graph = b.graph();
  const Node condition = graph[p];
  // true ? x : y  =>  x
  if (condition.op == Op::kConstant) return condition.payload != 0 ? x : y;
  // p ? x : x  =>  x
  if (x == y) return x;
  // !p ? x : y  =>  p ? y : x
  if (condition.op == Op::kNot) return b.Select(condition.in[0], y, x);
  // p ? q : r  =>  (p & q) | (!p & r), so that no target selects between conditions
  if (type == Type::kBool) {
    const NodeId if_true = b.Binary(Op::kAnd, p, x);
    return b.Binary(Op::kOr, if_true, b.Binary(Op::kAnd, b.Unary(Op::kNot, p), y));
  }
  // x < y ? x : y  =>  min(x, y)
  if (condition.op == Op::kLt && IsInteger(type)) {
    if (condition.in[0] == x && condition.in[1] == y) return b.Binary(Op::kMin, x, y);
    if (condition.in[0] == y && condition.in[1] == x) return b.Binary(Op::kMax, x, y);
  }
  // p ? (q ? x : y) : y  =>  p & q ? x : y
  if (const Node inner = graph[x];
      inner.op == Op::kSelect && (inner.in[1] == y || inner.in[2] == y)) {
    const bool inverted = inner.in[1] == y;
    const NodeId q = inverted ? b.Unary(Op::kNot, inner.in[0]) : inner.in[0];
    return b.Select(b.Binary(Op::kAnd, p, q), inner.in[inverted ? 2 : 1], y);
  }
  // p ? x : (q ? x : y)  =>  p | q ? x : y
  if (const Node inner = graph[y];
      inner.op == Op::kSelect && (inner.in[1] == x || inner.in[2] == x)) {
    const bool inverted = inner.in[2] == x;
    const NodeId q = inverted ? b.Unary(Op::kNot, inner.in[0]) : inner.in[0];
    return b.Select(b.Binary(Op::kOr, p, q), x, inner.in[inverted ? 1 : 2]);
  }
  return kNoNode;
}

}  // namespace sunda

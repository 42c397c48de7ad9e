// Folding rules for integer arithmetic, bit operations and conversions.

#include <bit>
#include <cstdint>
#include <optional>

#include "graph/fold.h"

namespace sunda {
namespace {

bool IsPowerOfTwo(std::optional<int64_t> c) {
  return c > 0 && std::has_single_bit(static_cast<uint64_t>(*c));
}
int Log2(int64_t c) { return std::countr_zero(static_cast<uint64_t>(c)); }

NodeId FoldAdd(Builder& b, Type type, NodeId x, NodeId y) {
  const StructuredGraph& graph = b.graph();
  const std::optional<int64_t> c = IntegerConstant(graph, y);
  // x + 0  =>  x
  if (c == 0) return x;
  if (const auto left = MatchWithConstant(graph, x, Op::kAdd)) {
    const NodeId c1 = b.Integer(type, left->constant);
    // (x + c1) + c2  =>  x + (c1 + c2)
    if (c) return b.Binary(Op::kAdd, left->input, b.Binary(Op::kAdd, c1, y));
    // (x + c1) + y  =>  (x + y) + c1
    return b.Binary(Op::kAdd, b.Binary(Op::kAdd, left->input, y), c1);
  }
  // x + (y + c)  =>  (x + y) + c
  if (const auto right = MatchWithConstant(graph, y, Op::kAdd)) {
    return b.Binary(Op::kAdd, b.Binary(Op::kAdd, x, right->input),
                    b.Integer(type, right->constant));
  }
  return kNoNode;
}

NodeId FoldSub(Builder& b, Type type, NodeId x, NodeId y) {
  const StructuredGraph& graph = b.graph();
  // x - x  =>  0
  if (x == y) return b.Integer(type, 0);
  // x - c  =>  x + -c
  if (IsConstant(graph, y)) return b.Binary(Op::kAdd, x, b.Unary(Op::kNeg, y));
  // 0 - y  =>  -y
  if (IntegerConstant(graph, x) == 0) return b.Unary(Op::kNeg, y);
  // (a + y) - y  =>  a
  if (const Node left = graph[x]; left.op == Op::kAdd && (left.in[0] == y || left.in[1] == y)) {
    return left.in[left.in[0] == y ? 1 : 0];
  }
  // (x + c) - y  =>  (x - y) + c
  if (const auto left = MatchWithConstant(graph, x, Op::kAdd)) {
    return b.Binary(Op::kAdd, b.Binary(Op::kSub, left->input, y), b.Integer(type, left->constant));
  }
  return kNoNode;
}

// (x + c1) op c2  =>  (x op c2) + (c1 op c2), for a multiplication or a left shift.
NodeId Distribute(Builder& b, const Candidate& node) {
  const auto sum = MatchWithConstant(b.graph(), node.x, Op::kAdd);
  if (!sum || !IsConstant(b.graph(), node.y)) return kNoNode;
  const NodeId offset = b.Binary(node.op, b.Integer(node.type, sum->constant), node.y);
  return b.Binary(Op::kAdd, b.Binary(node.op, sum->input, node.y), offset);
}

NodeId FoldShift(Builder& b, const Candidate& node) {
  const auto [op, type, x, y, z] = node;
  const StructuredGraph& graph = b.graph();
  const int mask = BitWidth(type) - 1;
  // x >> n  =>  x >>> n, if x >= 0
  if (op == Op::kShr && graph.stamp(x).low >= 0) return b.Binary(Op::kUShr, x, y);
  const std::optional<int64_t> count = IntegerConstant(graph, y);
  if (!count) return kNoNode;
  // x << 33  =>  x << 1
  if ((*count & mask) != *count) return b.Binary(op, x, b.I32(static_cast<int32_t>(*count & mask)));
  // x << 0  =>  x
  if (*count == 0) return x;
  // (x << c1) << c2  =>  x << (c1 + c2)
  if (const auto inner = MatchWithConstant(graph, x, op);
      inner && inner->constant + *count <= mask) {
    return b.Binary(op, inner->input, b.I32(static_cast<int32_t>(inner->constant + *count)));
  }
  // (x << c) >> c  =>  x, if x fits
  if (const auto inner = MatchWithConstant(graph, x, Op::kShl);
      inner && inner->constant == *count && op != Op::kShl) {
    const Stamp& stamp = graph.stamp(inner->input);
    const int64_t most = Stamp::Any(type).high >> *count;
    if (stamp.high <= most && stamp.low >= (op == Op::kShr ? ~most : 0)) return inner->input;
  }
  return op == Op::kShl ? Distribute(b, node) : kNoNode;
}

}  // namespace

NodeId FoldInteger(Builder& b, const Candidate& node) {
  const auto [op, type, x, y, z] = node;
  const StructuredGraph& graph = b.graph();
  const std::optional<int64_t> c = IntegerConstant(graph, y);
  const Stamp left = graph.stamp(x);
  switch (op) {
    case Op::kAdd: return FoldAdd(b, type, x, y);
    case Op::kSub: return FoldSub(b, type, x, y);
    case Op::kMul:
      // x * -1  =>  -x
      if (c == -1) return b.Unary(Op::kNeg, x);
      // x * 2^n  =>  x << n
      if (c && IsPowerOfTwo(c)) return b.Binary(Op::kShl, x, b.I32(Log2(*c)));
      return Distribute(b, node);
    case Op::kDiv:
      // x / 1  =>  x
      if (c == 1 || c == 0) return x;
      // x / -1  =>  -x
      if (c == -1) return b.Unary(Op::kNeg, x);
      return kNoNode;
    case Op::kRem:
      // x % y  =>  x, if 0 <= x < y
      return left.low >= 0 && left.high < graph.stamp(y).low ? x : kNoNode;
    case Op::kNeg:
      // -(-x)  =>  x
      return graph[x].op == Op::kNeg ? graph[x].in[0] : kNoNode;
    case Op::kAbs:
      // abs(x)  =>  x, if x >= 0
      return left.low >= 0 ? x : kNoNode;
    case Op::kMin:
    case Op::kMax:
      // min(x, y)  =>  x, if x <= y
      if (x == y || left.high <= graph.stamp(y).low) return op == Op::kMin ? x : y;
      if (left.low >= graph.stamp(y).high) return op == Op::kMin ? y : x;
      return kNoNode;
    default: return kNoNode;
  }
}

NodeId FoldBits(Builder& b, const Candidate& node) {
  const auto [op, type, x, y, z] = node;
  const StructuredGraph& graph = b.graph();
  if (InfoOf(op).signature == Signature::kShift) return FoldShift(b, node);
  // ~~x  =>  x
  if (op == Op::kNot) return graph[x].op == Op::kNot ? graph[x].in[0] : kNoNode;
  // x & x  =>  x;  x ^ x  =>  0
  if (x == y) return op == Op::kXor ? b.Integer(type, 0) : x;
  const std::optional<int64_t> c = IntegerConstant(graph, y);
  if (!c) return kNoNode;
  // x & c  =>  x, if c keeps every bit that x can have
  if (op == Op::kAnd && (graph.stamp(x).possible_ones & ~static_cast<uint64_t>(*c)) == 0) return x;
  // x | 0  =>  x
  if (op != Op::kAnd && c == 0) return x;
  // x ^ -1  =>  ~x
  if (op == Op::kXor && c == -1) return b.Unary(Op::kNot, x);
  // (x & c1) & c2  =>  x & (c1 & c2)
  if (const auto inner = MatchWithConstant(graph, x, op)) {
    return b.Binary(op, inner->input, b.Binary(op, b.Integer(type, inner->constant), y));
  }
  return kNoNode;
}

NodeId FoldConversion(Builder& b, const Candidate& node) {
  const StructuredGraph& graph = b.graph();
  const Node input = graph[node.x];
  if (node.op == Op::kBitcast) return input.op == Op::kBitcast ? input.in[0] : kNoNode;
  if (node.op == Op::kZeroExtend) return kNoNode;

  const bool widened = (input.op == Op::kConvert || input.op == Op::kZeroExtend) &&
                       Is64Bit(input.type) && !Is64Bit(b.type(input.in[0]));
  if (widened && input.op == Op::kConvert) {
    // Widening is exact, so it can be skipped: (float)(double)x  =>  x;  (double)(long)i  =>
    // (double)i
    const NodeId source = input.in[0];
    if (IsInteger(input.type) == IsInteger(b.type(source))) {
      return b.type(source) == node.type ? source : b.Floating(Op::kConvert, node.type, source);
    }
  }
  // (int)zero_extend(i)  =>  i
  if (widened && input.op == Op::kZeroExtend && node.type == Type::kI32) return input.in[0];

  // (float)sqrt((double)x)  =>  sqrt(x). A double has more than twice the bits, so rounding twice
  // is harmless (Figueroa, "When is double rounding innocuous?", 1995).
  const bool same_in_float = input.op == Op::kSqrt || input.op == Op::kFloor ||
                             input.op == Op::kCeil || input.op == Op::kRint || input.op == Op::kAbs;
  if (node.type == Type::kF32 && input.type == Type::kF64 && same_in_float) {
    const Node wide = graph[input.in[0]];
    if (wide.op == Op::kConvert && b.type(wide.in[0]) == Type::kF32) {
      return b.Unary(input.op, wide.in[0]);
    }
  }

  // (double)l  =>  (double)(int)l, if l fits: vector units convert only 32-bit integers.
  const Stamp& stamp = graph.stamp(node.x);
  if (input.type == Type::kI64 && IsFloat(node.type) && stamp.low >= INT32_MIN &&
      stamp.high <= INT32_MAX) {
    return b.Floating(Op::kConvert, node.type, b.Floating(Op::kConvert, Type::kI32, node.x));
  }
  return kNoNode;
}

}  // namespace sunda

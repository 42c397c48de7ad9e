#include "phases/scalar/division.h"

#include <bit>
#include <cstdint>
#include <optional>

#include "graph/fold.h"
#include "snippets/snippets.h"

namespace sunda {
namespace {

// Granlund and Montgomery, "Division by invariant integers using multiplication", PLDI 1994. With
// l = ceil(log2 |d|) and m = 2^(width + l - 1) / |d| + 1 - 2^width,
//   x / |d| = ((x + MulHigh(x, m)) >> (l - 1)) - (x >> (width - 1)).
struct Inverse {
  NodeId multiplier;
  NodeId shift;
};

Inverse InvertNarrow(Builder& b, NodeId divisor) {
  const NodeId magnitude = b.Unary(Op::kAbs, divisor);
  const NodeId zeros = b.Unary(
      Op::kLeadingZeros, b.Binary(Op::kOr, b.Binary(Op::kAdd, magnitude, b.I32(-1)), b.I32(1)));
  const NodeId shift = b.Binary(Op::kAnd, b.Unary(Op::kNot, zeros), b.I32(31));
  const NodeId power = b.Binary(Op::kShl, b.I64(int64_t{1} << 32), shift);
  const NodeId quotient =
      b.Binary(Op::kDiv, power, b.Floating(Op::kZeroExtend, Type::kI64, magnitude));
  return {b.Floating(Op::kConvert, Type::kI32, b.Binary(Op::kAdd, quotient, b.I64(1))), shift};
}

Inverse InvertWide(Builder& b, int64_t divisor) {
  const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  const int shift = 63 - std::countl_zero((magnitude - 1) | 1);
  const auto multiplier =
      static_cast<int64_t>((static_cast<unsigned __int128>(1) << (64 + shift)) / magnitude + 1);
  return {b.I64(multiplier), b.I32(shift)};
}

NodeId SignOf(Builder& b, NodeId x) {
  return b.Binary(Op::kShr, x, b.I32(BitWidth(b.type(x)) - 1));
}

NodeId MultiplyByInverse(Builder& b, NodeId x, NodeId divisor, Inverse inverse,
                         const Capabilities& capabilities) {
  const NodeId high = capabilities.mul_high
                          ? b.Binary(Op::kMulHigh, x, inverse.multiplier)
                          : ExpandPortably(b, Op::kMulHigh, b.type(x), x, inverse.multiplier);
  const NodeId rounded_down = b.Binary(Op::kShr, b.Binary(Op::kAdd, high, x), inverse.shift);
  const NodeId magnitude = b.Binary(Op::kSub, rounded_down, SignOf(b, x));
  const NodeId sign = SignOf(b, divisor);
  return b.Binary(Op::kSub, b.Binary(Op::kXor, magnitude, sign), sign);
}

NodeId DivideByPowerOfTwo(Builder& b, NodeId x, int64_t divisor) {
  const NodeId bias = divisor == 2
                          ? b.Binary(Op::kUShr, x, b.I32(BitWidth(b.type(x)) - 1))
                          : b.Binary(Op::kAnd, SignOf(b, x), b.Integer(b.type(x), divisor - 1));
  return b.Binary(Op::kShr, b.Binary(Op::kAdd, x, bias),
                  b.I32(std::countr_zero(static_cast<uint64_t>(divisor))));
}

NodeId DivideSafely(Builder& b, Op op, NodeId x, NodeId divisor) {
  const Type type = b.type(x);
  const NodeId one = b.Integer(type, 1);
  const NodeId is_special =
      b.Compare(Op::kBelow, b.Binary(Op::kAdd, divisor, one), b.Integer(type, 2));
  const NodeId result = b.Binary(
      op, x, b.graph().stamp(divisor).low > 0 ? divisor : b.Select(is_special, one, divisor));
  if (op == Op::kRem) return result;
  return b.Select(b.Compare(Op::kEq, divisor, b.Integer(type, -1)), b.Unary(Op::kNeg, x), result);
}

}  // namespace

NodeId ExpandDivision(Builder& b, Op op, NodeId x, NodeId divisor, bool divisor_is_invariant,
                      const Capabilities& capabilities) {
  const Type type = b.type(x);
  if (!divisor_is_invariant || (type == Type::kI64 && !IsConstant(b.graph(), divisor))) {
    return DivideSafely(b, op, x, divisor);
  }

  divisor = b.Select(b.Compare(Op::kEq, divisor, b.Integer(type, 0)), b.Integer(type, 1), divisor);
  const int64_t constant = IntegerConstant(b.graph(), divisor).value_or(0);
  NodeId quotient = kNoNode;
  if (constant > 0 && std::has_single_bit(static_cast<uint64_t>(constant))) {
    if (op == Op::kRem && b.graph().stamp(x).low >= 0) {
      return b.Binary(Op::kAnd, x, b.Integer(type, constant - 1));
    }
    quotient = DivideByPowerOfTwo(b, x, constant);
  } else if (const Stamp range = b.graph().stamp(x);
             constant > 0 && range.low >= 0 && range.high / constant <= range.low / constant + 1) {
    // As where an index wraps round. Lanes can then speculate on a comparison.
    const int64_t larger = range.high / constant;
    const NodeId is_smaller = b.Compare(Op::kLt, x, b.Integer(type, larger * constant));
    const int64_t unit = op == Op::kDiv ? 1 : constant;
    const NodeId chosen =
        b.Select(is_smaller, b.Integer(type, (larger - 1) * unit), b.Integer(type, larger * unit));
    return op == Op::kDiv ? chosen : b.Binary(Op::kSub, x, chosen);
  } else {
    const Inverse inverse = type == Type::kI32 ? InvertNarrow(b, divisor) : InvertWide(b, constant);
    quotient = MultiplyByInverse(b, x, divisor, inverse, capabilities);
  }
  return op == Op::kDiv ? quotient : b.Binary(Op::kSub, x, b.Binary(Op::kMul, quotient, divisor));
}

}  // namespace sunda

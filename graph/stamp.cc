#include "graph/stamp.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace sunda {
namespace {

using Wide = __int128;

constexpr Stamp kEither{0, 1, 1};

Stamp Truth(bool always, bool never) {
  return always || never ? Stamp::Exactly(always ? 1 : 0) : kEither;
}

uint64_t LowBits(int count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

// Anything is possible once the exact result can wrap.
Stamp UnlessWrapping(Type type, Wide low, Wide high) {
  const Stamp any = Stamp::Any(type);
  if (low < any.low || high > any.high) return any;
  return Stamp::Between(static_cast<int64_t>(low), static_cast<int64_t>(high));
}

Stamp WithOnes(Stamp stamp, uint64_t possible_ones) {
  stamp.possible_ones &= possible_ones;
  if (const auto most = static_cast<int64_t>(stamp.possible_ones); most >= 0) {
    stamp.low = std::max<int64_t>(stamp.low, 0);
    stamp.high = std::min(stamp.high, most);
  }
  return stamp;
}

// For a function that is monotonic in each argument.
template <typename Function>
Stamp OverCorners(Type type, const Stamp& a, const Stamp& b, Function f) {
  const auto [low, high] =
      std::minmax({f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)});
  return UnlessWrapping(type, low, high);
}

Stamp Product(Type type, const Stamp& a, const Stamp& b) {
  const int zeros = std::countr_zero(a.possible_ones) + std::countr_zero(b.possible_ones);
  const Stamp range = OverCorners(type, a, b, [](Wide x, Wide y) { return x * y; });
  return WithOnes(range, ~LowBits(std::min(zeros, BitWidth(type) - 1)));
}

Stamp Remainder(Type type, const Stamp& a, const Stamp& b) {
  const Wide most = std::max({-Wide{b.low}, Wide{b.high}, Wide{1}}) - 1;
  return UnlessWrapping(type, std::clamp<Wide>(a.low, -most, 0), std::clamp<Wide>(a.high, 0, most));
}

Stamp Shift(Op op, Type type, const Stamp& a, Stamp count) {
  const int width = BitWidth(type);
  if (count.is_exact()) count = Stamp::Exactly(count.low & (width - 1));
  if (count.low < 0 || count.high >= width) count = Stamp::Between(0, width - 1);
  if (op == Op::kShl) {
    const Stamp range =
        OverCorners(type, a, count, [](Wide x, Wide n) { return x * (Wide{1} << n); });
    const int zeros = std::countr_zero(a.possible_ones) + static_cast<int>(count.low);
    return WithOnes(range, ~LowBits(std::min(zeros, width - 1)));
  }
  if (op == Op::kShr || a.low >= 0) {
    return OverCorners(type, a, count, [](Wide x, Wide n) { return x >> n; });
  }
  return UnlessWrapping(type, 0, LowBits(width) >> count.low);
}

Stamp Comparison(Op op, Type operand, const Stamp& a, const Stamp& b) {
  if (IsFloat(operand)) return kEither;
  const bool disjoint = a.high < b.low || b.high < a.low;
  // Two references that are not null need not be one.
  const bool equal =
      a.is_exact() && b.is_exact() && !disjoint && (operand != Type::kRef || a.low == 0);
  switch (op) {
    case Op::kEq: return Truth(equal, disjoint);
    case Op::kNe: return Truth(disjoint, equal);
    case Op::kLt: return Truth(a.high < b.low, a.low >= b.high);
    case Op::kLe: return Truth(a.high <= b.low, a.low > b.high);
    default:
      return Truth(a.low >= 0 && a.high < b.low, b.low >= 0 && (a.low >= b.high || a.high < 0));
  }
}

Stamp Logic(Op op, const Stamp& a, const Stamp& b) {
  switch (op) {
    case Op::kAnd: return Stamp::Between(a.low & b.low, a.high & b.high);
    case Op::kOr: return Stamp::Between(a.low | b.low, a.high | b.high);
    case Op::kNot: return Stamp::Between(1 - a.high, 1 - a.low);
    default: return a.is_exact() && b.is_exact() ? Stamp::Exactly(a.low ^ b.low) : kEither;
  }
}

}  // namespace

Stamp Stamp::Any(Type type) {
  switch (ElementOf(type)) {
    case Type::kI8: return {INT8_MIN, INT8_MAX};
    case Type::kI16: return {INT16_MIN, INT16_MAX};
    case Type::kI32: return {INT32_MIN, INT32_MAX};
    case Type::kBool:
    case Type::kRef: return kEither;
    default: return {};
  }
}

Stamp Stamp::Of(Kind kind) {
  switch (kind) {
    case Kind::kBoolean:
    case Kind::kU8: return Between(0, UINT8_MAX);
    case Kind::kI8: return Between(INT8_MIN, INT8_MAX);
    case Kind::kI16: return Between(INT16_MIN, INT16_MAX);
    case Kind::kU16: return Between(0, UINT16_MAX);
    default: return Any(TypeOf(kind));
  }
}

Stamp Stamp::Between(int64_t low, int64_t high) {
  if (low >= high) return low == high ? Exactly(low) : Empty();
  return {low, high,
          low < 0 ? UINT64_MAX
                  : LowBits(static_cast<int>(std::bit_width(static_cast<uint64_t>(high))))};
}

Stamp Union(const Stamp& a, const Stamp& b) {
  if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.possible_ones | b.possible_ones};
}

Stamp Intersect(const Stamp& a, const Stamp& b) {
  return WithOnes(Stamp::Between(std::max(a.low, b.low), std::min(a.high, b.high)),
                  a.possible_ones & b.possible_ones);
}

Stamp StampOf(Op op, Type type, Type operand, const Stamp& a, const Stamp& b, const Stamp& c) {
  if (op == Op::kSelect) return a.is_exact() ? (a.low != 0 ? b : c) : Union(b, c);
  if (a.is_empty() || b.is_empty()) return Stamp::Empty();
  if (type == Type::kBool) {
    return operand == Type::kBool ? Logic(op, a, b) : Comparison(op, operand, a, b);
  }
  const Stamp any = Stamp::Any(type);
  if (!IsInteger(type) || !IsInteger(operand)) return any;

  const uint64_t either_ones = a.possible_ones | b.possible_ones;
  const uint64_t above_common_zeros = ~LowBits(std::countr_zero(either_ones));
  switch (op) {
    case Op::kAdd:
      return WithOnes(UnlessWrapping(type, Wide{a.low} + b.low, Wide{a.high} + b.high),
                      above_common_zeros);
    case Op::kSub:
      return WithOnes(UnlessWrapping(type, Wide{a.low} - b.high, Wide{a.high} - b.low),
                      above_common_zeros);
    case Op::kMul: return Product(type, a, b);
    case Op::kDiv:
      if (b.low >= 0) {
        return OverCorners(type, a, b,
                           [](int64_t x, int64_t y) { return Wide{x / std::max<int64_t>(y, 1)}; });
      }
      return UnlessWrapping(type, std::min(Wide{a.low}, -Wide{a.high}),
                            std::max(Wide{a.high}, -Wide{a.low}));
    case Op::kRem: return Remainder(type, a, b);
    case Op::kMulHigh:
      return OverCorners(type, a, b, [&](Wide x, Wide y) { return x * y >> BitWidth(type); });
    case Op::kNeg: return UnlessWrapping(type, -Wide{a.high}, -Wide{a.low});
    case Op::kAbs:
      return UnlessWrapping(type, std::max({Wide{a.low}, -Wide{a.high}, Wide{0}}),
                            std::max(Wide{a.high}, -Wide{a.low}));
    case Op::kMin: return Stamp::Between(std::min(a.low, b.low), std::min(a.high, b.high));
    case Op::kMax: return Stamp::Between(std::max(a.low, b.low), std::max(a.high, b.high));
    case Op::kAnd: {
      const int64_t high = std::min(a.low >= 0 ? a.high : any.high, b.low >= 0 ? b.high : any.high);
      return WithOnes({any.low, high}, a.possible_ones & b.possible_ones);
    }
    case Op::kOr:
    case Op::kXor: return WithOnes(any, either_ones);
    case Op::kNot: return Stamp::Between(~a.high, ~a.low);
    case Op::kShl:
    case Op::kShr:
    case Op::kUShr: return Shift(op, type, a, b);
    case Op::kPopCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros: return Stamp::Between(0, BitWidth(type));
    case Op::kConvert: return UnlessWrapping(type, a.low, a.high);
    case Op::kZeroExtend:
      return a.low >= 0 ? a : Stamp::Between(0, 2 * Stamp::Any(operand).high + 1);
    default: return any;
  }
}

Stamp Refine(const Stamp& value, Op comparison, bool value_is_left, bool outcome,
             const Stamp& other) {
  if (other.is_empty()) return other;
  if (comparison == Op::kEq || comparison == Op::kNe) {
    if (outcome == (comparison == Op::kEq)) return Intersect(value, other);
    if (!other.is_exact() || !value.Contains(other.low)) return value;
    if (value.is_exact()) return Stamp::Empty();
    return Stamp::Between(value.low + (value.low == other.low ? 1 : 0),
                          value.high - (value.high == other.low ? 1 : 0));
  }
  if (comparison == Op::kBelow) {
    if (!value_is_left || !outcome || other.low < 0) return value;
    return Intersect(value, Stamp::Between(0, other.high - 1));
  }
  const int64_t gap = (comparison == Op::kLt) == outcome ? 1 : 0;
  if (value_is_left == outcome) {
    return other.high < INT64_MIN + gap ? Stamp::Empty()
                                        : Intersect(value, {INT64_MIN, other.high - gap});
  }
  return other.low > INT64_MAX - gap ? Stamp::Empty()
                                     : Intersect(value, {other.low + gap, INT64_MAX});
}

}  // namespace sunda

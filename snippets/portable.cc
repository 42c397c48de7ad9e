// The arithmetic ops that a target may lack, in terms of those that none does.

#include <cmath>
#include <cstdint>
#include <utility>

#include "base/check.h"
#include "graph/stamp.h"
#include "snippets/functions.h"
#include "snippets/snippets.h"
#include "snippets/term.h"

namespace sunda {
namespace snippets {
namespace {

// Alternating runs of `width` ones and zeros, ones lowest: 0x55..., 0x33..., 0x0F... and so on.
constexpr uint64_t Stripes(int width) { return UINT64_MAX / ((uint64_t{1} << width) + 1); }

Term PopCount(Term x) {
  x = x - (x >> 1 & Stripes(1));
  x = (x & Stripes(2)) + (x >> 2 & Stripes(2));
  x = (x + (x >> 4)) & Stripes(4);
  for (int width = 8; width < BitWidth(x.type()); width *= 2) x = x + (x >> width);
  return x & 0x7F;
}

// Reads the exponent of x as a float. Clearing the bit after the first keeps it from rounding up.
// A negative x has the sign above its exponent, and zero has no exponent: both are clamped.
Term LeadingZeros32(Term x) {
  const Term exponent = Bits(Convert(Type::kF32, x & ~(x >> 1))) >> 23;
  return Min(Max(127 + 31 - exponent, 0), 32);
}

Term LeadingZeros(Term x) {
  if (x.type() == Type::kI32) return LeadingZeros32(x);
  const Term high = Convert(Type::kI32, x >> 32);
  const Term is_small = Equal(high, 0);
  const Term zeros = LeadingZeros32(Select(is_small, Convert(Type::kI32, x), high));
  return Convert(Type::kI64, Select(is_small, zeros + 32, zeros));
}

Term TrailingZeros(Term x) { return BitWidth(x.type()) - LeadingZeros(~x & (x - 1)); }

Term ReverseBits(Term x) {
  const int half = BitWidth(x.type()) / 2;
  for (int width = 1; width < half; width *= 2) {
    x = (x & Stripes(width)) << width | (x >> width & Stripes(width));
  }
  return x << half | x >> half;
}

Term MulHigh(Term x, Term y) {
  if (x.type() == Type::kI32) {
    return Convert(Type::kI32, Convert(Type::kI64, x) * Convert(Type::kI64, y) >> 32);
  }
  return UnsignedMulHigh(x, y) - Select(x < 0, y, 0) - Select(y < 0, x, 0);
}

Term FloatMinOrMax(Op op, Term x, Term y) {
  const bool is_min = op == Op::kMin;
  const auto beats = [&](Op comparison, Term a, Term b) {
    return is_min ? Binary(comparison, a, b) : Binary(comparison, b, a);
  };
  if (std::isnan(KnownValue(y))) std::swap(x, y);
  if (const double c = KnownValue(y); !std::isnan(c)) {
    const bool wins_ties = c == 0 && std::signbit(c) == is_min;
    return Select(beats(wins_ties ? Op::kLe : Op::kLt, y, x), y, x);
  }
  // These two are the same unless the inputs are opposite zeros or one is NaN. An Or then favours
  // -0 and NaN, and a sum +0 and NaN.
  const Term a = Select(beats(Op::kLt, x, y), x, y);
  const Term b = Select(beats(Op::kLt, y, x), y, x);
  return is_min ? FromBits(Bits(a) | Bits(b)) : Fma(a, 0x1p-60, b);
}

Term SaturatingConvert(Type type, Term x) {
  const Term too_large = std::ldexp(1, BitWidth(type) - 1) <= x;
  const Term clamped = Select(too_large, Stamp::Any(type).high, x.Apply(Op::kTruncate, type));
  return Select(Equal(x, x), clamped, 0);
}

}  // namespace

Term UnsignedMulHigh(Term x, Term y) {
  constexpr int64_t kLow = UINT32_MAX;
  const Term x_low = x & kLow;
  const Term x_high = x >> 32;
  const Term y_low = y & kLow;
  const Term y_high = y >> 32;
  const Term first = x_high * y_low + (x_low * y_low >> 32);
  const Term second = x_low * y_high + (first & kLow);
  return x_high * y_high + (first >> 32) + (second >> 32);
}

}  // namespace snippets

NodeId ExpandPortably(Builder& b, Op op, Type type, NodeId x, NodeId y) {
  switch (op) {
    case Op::kPopCount: return snippets::PopCount({b, x}).id();
    case Op::kLeadingZeros: return snippets::LeadingZeros({b, x}).id();
    case Op::kTrailingZeros: return snippets::TrailingZeros({b, x}).id();
    case Op::kReverseBits: return snippets::ReverseBits({b, x}).id();
    case Op::kMulHigh: return snippets::MulHigh({b, x}, {b, y}).id();
    case Op::kMin:
    case Op::kMax: return snippets::FloatMinOrMax(op, {b, x}, {b, y}).id();
    case Op::kConvert: return snippets::SaturatingConvert(type, {b, x}).id();
    default: SUNDA_UNREACHABLE();
  }
}

}  // namespace sunda

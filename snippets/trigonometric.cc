// Sin, Cos and Tan of doubles.
//
// x is reduced to a quadrant and an angle within pi/4 of zero, which is kept as two doubles. For
// Sin and Cos both polynomials are evaluated and the quadrant picks one. Up to that point the two
// are the same nodes, so that value numbering makes the second of them nearly free.

#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

#include "base/check.h"
#include "snippets/coefficients.h"
#include "snippets/functions.h"
#include "snippets/pair.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

// x = quadrant * pi/2 + angle - excess, modulo 2 pi. Subtracting the small part keeps sin(-0) = -0.
struct Reduced {
  Term quadrant;  // An i64, of which the low two bits count.
  Term angle;
  Term excess;
};

struct Attempt {
  Reduced reduced;
  Term too_large;
};

// Cody and Waite's reduction, with pi/2 as three doubles. Good to beyond 2^40.
Attempt ReduceModerate(Term x) {
  const Term rounded = Fma(x, 2 * std::numbers::inv_pi, kRounder);
  const Term k = rounded - kRounder;
  const Term first = Fma(k, -kHalfPi[0], x);  // Exact.
  // Not fused, so that `taken` is exact even when the two terms cancel.
  const Term angle = first - k * kHalfPi[1];
  const Term taken = angle - first;
  const Term excess = Fma(k, kHalfPi[2], Fma(k, kHalfPi[1], taken));
  // `taken` grows with |x| but is NaN for an infinite x, which needs no other reduction.
  return {{Bits(rounded), angle, excess}, 0x1p-14 <= Abs(taken)};
}

// The 192 bits of kTwoOverPi from `position` on, which is below 1024. The table is a barrel shifter
// of constants, because a snippet has no memory.
std::vector<Term> WindowOfTwoOverPi(Term position) {
  std::vector<Term> words;
  for (const uint64_t word : kTwoOverPi) {
    words.push_back(position.With(position.builder().I64(static_cast<int64_t>(word))));
  }
  for (size_t step = 8; step > 0; step /= 2) {
    const Term stay = Equal(position & (64 * step), 0);
    for (size_t i = 0; i + step < words.size(); ++i) {
      words[i] = Select(stay, words[i], words[i + step]);
    }
    words.erase(words.end() - static_cast<ptrdiff_t>(step), words.end());
  }
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    words[i] = words[i] << position | words[i + 1] >> 1 >> ~position;
  }
  words.pop_back();
  return words;
}

// Payne and Hanek's reduction, for a finite |x| >= 2^39. With |x| = m 2^e, the bits of 2/pi above
// 2^(1 - e) only add whole turns, and those far below it vanish.
Reduced ReduceHuge(Term x) {
  const Term bits = Bits(Abs(x));
  const Term m = (bits & (kExponentUnit - 1)) | kExponentUnit;
  const Term e = Convert(Type::kI32, bits >> 52) - 1075;
  const std::vector<Term> window = WindowOfTwoOverPi(e + (kTwoOverPiZeros - 2));

  // |x| 2/pi + 1/2 modulo 4, in 128 bits. No double comes closer than 2^-62 to an integer here.
  const Term middle = m * window[1];
  const Term low = middle + UnsignedMulHigh(m, window[2]);
  const Term carry = Select(Below(low, middle), m.Like(1), 0);
  const Term high = m * window[0] + UnsignedMulHigh(m, window[1]) + carry + (int64_t{1} << 61);

  // The fraction, in three exact pieces and then in two.
  const Term top = Fma(Convert(Type::kF64, high << 2 >> 12), 0x1p-52, -0.5);
  const Term next = Convert(Type::kF64, high << 54 >> 12 | low >> 22) * 0x1p-104;
  const Term fraction = top + next;
  const Term rest = Fma(Convert(Type::kF64, low << 42 >> 42), 0x1p-126, top - fraction + next);

  const Term head = fraction * kHalfPi[0];
  const Term tail =
      Fma(rest, kHalfPi[0], Fma(fraction, kHalfPi[1], Fma(fraction, kHalfPi[0], -head)));
  const Term angle = head + tail;
  const Term excess = angle - head - tail;
  const Term quadrant = high >> 62;
  const Term negative = x < 0;
  return {Select(negative, -quadrant, quadrant), Select(negative, -angle, angle),
          Select(negative, -excess, excess)};
}

Reduced ReduceAny(Term x) {
  Builder& b = x.builder();
  const auto values = [](const Reduced& reduced) {
    return std::vector{reduced.quadrant.id(), reduced.angle.id(), reduced.excess.id()};
  };
  const Attempt attempt = ReduceModerate(x);
  const Label huge = b.NewLabel();
  const Label done = b.NewLabel();
  b.If(attempt.too_large.id(), huge, {}, done, values(attempt.reduced));
  if (b.Bind(huge)) b.Goto(done, values(ReduceHuge(x)));
  SUNDA_CHECK(b.Bind(done));
  return {x.With(b.merged(0)), x.With(b.merged(1)), x.With(b.merged(2))};
}

Term SinOrCos(Op op, const Reduced& reduced) {
  const auto& [quadrant, angle, excess] = reduced;
  // Just under 1/4, a step of one ulp in z is less than the cosine's inner sum rounds by, and could
  // make the cosine rise. The offset rounds z to every second double there.
  constexpr double kOffset = 0x1p-7;
  const Term z = Fma(angle, angle, Fma(angle * -2, excess, kOffset)) - kOffset;
  const Term sine = angle - Fma(angle * z, Polynomial(z, kSin), excess);
  const Term cosine = Fma(Fma(Polynomial(z, kCos), z, -0.5), z, 1);

  // cos(x) = sin(x + pi/2), which is one quadrant on.
  const Term even = Equal(quadrant & 1, 0);
  const Term value = op == Op::kSin ? Select(even, sine, cosine) : Select(even, cosine, sine);
  const Term half_turns = op == Op::kSin ? quadrant << 62 : (quadrant + 1) << 62;
  return FromBits(Bits(value) ^ (half_turns & INT64_MIN));
}

// With c = r cot(r), the tangent is r / c in an even quadrant and -c / r in an odd one.
Term Tan(const Reduced& reduced) {
  const Pair r = {reduced.angle, -reduced.excess};
  const Pair square = ExactProduct(r.high, r.high);
  const Pair z = {square.high, Fma(r.high * 2, r.low, square.low)};
  const Term p = Polynomial(z.high, kCot);
  const Pair rough = ExactFma(z.high, p, 1);
  const Pair c = {rough.high, Fma(z.low, p, rough.low)};

  const Term even = Equal(reduced.quadrant & 1, 0);
  const Pair dividend = Select(even, r, c);
  const Pair divisor = Select(even, c, r);
  // The sign is changed last, which keeps tan(-0) = -0.
  const Term reciprocal = -1 / (divisor.high + divisor.low);
  const Term quotient = dividend.high * reciprocal;
  const Term remainder =
      Fma(quotient, divisor.high, dividend.high) + Fma(quotient, divisor.low, dividend.low);
  const Term negated = Fma(remainder, reciprocal, quotient);
  return Select(even, -negated, negated);
}

Term Finish(Op op, const Reduced& reduced) {
  return op == Op::kTan ? Tan(reduced) : SinOrCos(op, reduced);
}

}  // namespace

Expansion Trigonometric(Op op, Term x, bool speculate) {
  if (!speculate) return {Finish(op, ReduceAny(x)).id()};
  const Attempt attempt = ReduceModerate(x);
  return {Finish(op, attempt.reduced).id(), (~attempt.too_large).id()};
}

}  // namespace sunda::snippets

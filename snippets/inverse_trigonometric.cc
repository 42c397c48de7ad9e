// Asin, Acos, Atan and Atan2 of doubles, with neither a table nor a branch.
//
// The magnitude of each result is |n pi/4 + t + t^3 P|, for a small whole number n and a t that is
// kept as a pair. A negative n stands for subtracting the series from a multiple of pi/4.

#include <cstdint>

#include "snippets/coefficients.h"
#include "snippets/functions.h"
#include "snippets/pair.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

// |n pi/4 + t + cubic_factor * polynomial|. kHalfPi[0] ends in zeros, so its multiples are exact.
Term Angle(Term n, Pair t, Term cubic_factor, Term polynomial) {
  const Pair sum = ExactSum(n * (kHalfPi[0] / 2), t.high);
  const Term low = sum.low + Fma(n, kHalfPi[1] / 2, t.low);
  return Abs(sum.high + Fma(cubic_factor, polynomial, low));
}

Term IsAtMostHalf(Term x) { return Abs(x) <= 0.5; }

// The series is asin(|x|) up to 1/2, and beyond that acos(|x|) = 2 asin(sqrt((1 - |x|) / 2)).
Term AngleByAsin(Term n, Term x) {
  const Term square = Fma(Abs(x), -2, 2);
  const Term root = Sqrt(square);
  // Negating the exponent gives 1 / (2 root) within 6%, which is enough for the low part.
  const Term half_reciprocal = FromBits(BitsOf(0x1p1021 * 1.9) - Bits(root));
  const Pair refined = {root, Fma(-root, root, square) * half_reciprocal};

  const Pair t = Select(IsAtMostHalf(x), Pair{Abs(x), x.Like(0)}, refined);
  const Term z = Select(IsAtMostHalf(x), x * x, square * 0.25);
  return Angle(n, t, t.high * z, Polynomial(z, kAsin));
}

// The series is atan(small / large), of which pi/4 is taken out if the ratio is over 1/2. `large`
// must be normal, and far enough from the ends of the range that nothing below leaves it.
Term AngleByAtan(Term n, Term small, Term large) {
  const Term is_diagonal = large < small * 2;
  const Term dividend = small - Select(is_diagonal, large, 0);  // Exact.
  const Pair divisor = ExactSum(large, Select(is_diagonal, small, 0));
  const Term reciprocal = 1 / divisor.high;
  const Term t = dividend * reciprocal;
  const Term remainder = Fma(-t, divisor.low, Fma(-t, divisor.high, dividend));

  // The slope of atan at t is 1 / (1 + z).
  const Term z = t * t;
  const Term low = remainder * reciprocal * Fma(z, -0.8, 1);
  return Angle(n + Select(is_diagonal, n.Like(1), 0), {t, low}, t * z, Polynomial(z, kAtan));
}

}  // namespace

Term Asin(Term x) { return WithSignOf(x, AngleByAsin(Select(IsAtMostHalf(x), x.Like(0), -2), x)); }

Term Acos(Term x) {
  const Term if_negative = Select(IsAtMostHalf(x), x.Like(2), -4);
  const Term if_positive = Select(IsAtMostHalf(x), x.Like(-2), 0);
  return AngleByAsin(Select(x < 0, if_negative, if_positive), x);
}

Term Atan(Term x) {
  const Term is_steep = 1 < Abs(x);
  const Term large = Select(is_steep, Select(0x1p100 < Abs(x), 0x1p100, Abs(x)), 1);
  const Term n = Select(is_steep, x.Like(-2), 0);
  return WithSignOf(x, AngleByAtan(n, Select(is_steep, 1, Abs(x)), large));
}

Term Atan2(Term y, Term x) {
  const Term is_steep = Abs(x) < Abs(y);
  const Term small = Select(is_steep, Abs(x), Abs(y));
  const Term large = Select(is_steep, Abs(y), Abs(x));

  // Scaling down loses bits of `small` only where the ratio is zero anyway. An infinity becomes 1
  // and what is finite beside it 0. A sliver added to `large` makes 0 / 0 zero.
  const Term scale = Select(large < 0x1p500, x.Like(0x1p200), 0x1p-200);
  const Term is_infinite = Equal(large, kInfinity);
  const Term scaled_large = Select(is_infinite, 1, Fma(large, scale, 0x1p-1000));
  const Term scaled_small =
      Select(Equal(small, kInfinity), 1, small * Select(is_infinite, 0, scale));

  const Term if_left = Select(is_steep, x.Like(2), -4);
  const Term if_right = Select(is_steep, x.Like(-2), 0);
  const Term n = Select(Bits(x) < 0, if_left, if_right);
  return WithSignOf(y, AngleByAtan(n, scaled_small, scaled_large));
}

}  // namespace sunda::snippets

// Pow, Cbrt and Hypot of doubles, with neither a table nor a branch.

#include <cstdint>

#include "snippets/coefficients.h"
#include "snippets/functions.h"
#include "snippets/pair.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

// exp(y log(magnitude)). The product's own special cases are Java's: 1 to an infinite power is NaN.
Term PowByLogarithm(Term magnitude, Term y) {
  const Pair logarithm = LogAsPair(magnitude);
  const Pair product = ExactProduct(y, logarithm.high);
  return ExpOfPair({product.high, Fma(y, logarithm.low, product.low)});
}

}  // namespace

Term IsWhole(Term x) { return Equal(x.Apply(Op::kRint), x); }

// An exponent may be a constant in one compilation and not in another, and the bits must be the
// same. So the cheap exponents are Selects that every Pow has, and folding leaves only the one.
Term Pow(Term x, Term y) {
  // The rest gives this too: a result that is a double is exact.
  if (KnownValue(y) == 1) return x;

  const Term general = Select(Equal(y, 0), 1, PowByLogarithm(Abs(x), y));
  const Term cheap = Select(y < 1, Sqrt(Abs(x)), x * x);
  const Term is_cheap = Equal(y, 0.5) | Equal(y, 2);
  // From the exponents just below those, the step is so short that rounding could reverse it.
  const Term is_just_below = Equal(y, 0.5 - 0x1p-54) | Equal(y, 2 - 0x1p-52);
  const Term overtakes = (1 < Abs(x)) ^ (general < cheap);
  const Term power = Select(is_cheap | (is_just_below & overtakes), cheap, general);

  const Term is_odd = IsWhole(y) & ~IsWhole(y * 0.5);
  const Term is_complex = ~IsWhole(y) & ((x < 0) & (-kInfinity < x));
  return Select(is_complex, kNan, Select(is_odd, WithSignOf(x, power), power));
}

// If c is near the root of a, then that is c / cbrt(1 - d), where d = (a - c^3) / a. The first c is
// a third of a's bits, which is within 3.2%. Each c is kept negative, so that an Fma subtracts.
Term Cbrt(Term x) {
  const Term is_small = Abs(x) < 1;
  const Term a = Abs(x) * Select(is_small, x.Like(0x1p300), 0x1p-300);
  const Term reciprocal = 1 / a;

  // In doubles, which unlike 64-bit integers every target multiplies quickly.
  constexpr double kOffset = (2048 + 1023 * 2.0 / 3 - 1.0 / 30) * 0x1p40 + 0x1p52 * 2 / 3;
  const Term third = Fma(FromBits(Bits(a) >> 12 | BitsOf(0x1p52)), 1.0 / 3, kOffset);
  const Term first = FromBits(Bits(third) << 12);

  const Term rough = Fma(first * first, first * reciprocal, 1);
  const Term second = Shortened(Fma(first * rough, Polynomial(rough, kRoughCbrt), first));
  const Term d = Fma(second * second, second, a) * reciprocal;
  const Term root = Fma(second * d, Polynomial(d, kCbrt), second);

  const Term magnitude = root * Select(is_small, x.Like(-0x1p-100), -0x1p100);
  // Zeros and infinities are their own roots.
  return Select(Equal(x + x, x), x, WithSignOf(x, magnitude));
}

// The sum of squares is one Fma, with a rounded square that is at most a fifth of it. Where the
// smaller square is more than that, the sum is 2ab + (a - b)^2.
Term Hypot(Term x, Term y) {
  const Term is_swapped = Abs(x) < Abs(y);
  const Term larger = Select(is_swapped, Abs(y), Abs(x));
  // The top two bits of the exponent pick a scale at which the larger square is normal.
  const Term quarter = Bits(larger) & (0x600 * kExponentUnit);
  const Term scale = FromBits(BitsOf(0x1p768) - quarter);
  const Term a = larger * scale;
  const Term b = Select(is_swapped, Abs(x), Abs(y)) * scale;

  const Term are_close = a < b * 2;
  const Term least = Select(are_close, a - b, b);
  const Term root = Sqrt(Fma(a, Select(are_close, b * 2, a), least * least));
  const Term is_infinite = Equal(Abs(x), kInfinity) | Equal(Abs(y), kInfinity);
  return Select(is_infinite, kInfinity, root * FromBits(BitsOf(0x1p-768) + quarter));
}

}  // namespace sunda::snippets

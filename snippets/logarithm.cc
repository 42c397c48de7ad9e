// Log, Log10 and Log1p of doubles, with neither a table nor a branch.
//
// With x = 2^k (1 + f) for a small f, and s = -f / (2 + f), log(x) = k ln 2 - 2s + s^3 P(s^2).

#include <cstdint>
#include <limits>
#include <numbers>
#include <span>

#include "snippets/coefficients.h"
#include "snippets/functions.h"
#include "snippets/pair.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

// Enough that a subnormal's exponent is positive.
constexpr int64_t kBias = 1023 + 64;

// k counts in units so large that adding a sliver of x changes it only if x is infinite or NaN.
// That is how those reach the result.
constexpr double kUnit = 0x1p100;

// Offsets the bits of a double so that the exponent is k + kBias, and least <= 1 + f < 2 least.
Term Fields(Term bits, double least) { return bits + (kBias * kExponentUnit - BitsOf(least)); }

Term Exponent(Term x, Term fields) {
  constexpr double kCounter = 0x1p52 * kUnit;
  const Term biased = Fma(x, 0x1p-1000, FromBits(fields >> 52 | BitsOf(kCounter)));
  return biased - (kCounter + kBias * kUnit);
}

struct Reduced {
  Term k;
  Term f;
  Term s;
};

// sqrt(1/2) <= 1 + f < sqrt(2). Whatever x is, f and s are finite.
Reduced Reduce(Term x) {
  constexpr double kLeast = std::numbers::sqrt2 / 2;
  const Term is_subnormal = x < std::numeric_limits<double>::min();
  const Term normal = Select(is_subnormal, Bits(x * 0x1p54) - 54 * kExponentUnit, Bits(x));
  const Term fields = Fields(normal, kLeast);
  const Term m = FromBits((fields & (kExponentUnit - 1)) + BitsOf(kLeast));
  const Term f = m - 1;
  return {Exponent(x, fields), f, f / (-1 - m)};
}

// What the division left: e = f + s (2 + f). The rounded s makes the series short by e / (1 - s).
Term Remainder(const Reduced& reduced) {
  return Fma(reduced.s, reduced.f, Fma(reduced.s, 2, reduced.f));
}

// log(1 + f) + 2s.
Term BeyondFirstTerm(const Reduced& reduced, std::span<const double> coefficients) {
  const Term e = Remainder(reduced);
  const Term z = reduced.s * reduced.s;
  return Fma(reduced.s, Fma(z, Polynomial(z, coefficients), e), e);
}

Term IfPositive(Term x, Term logarithm) {
  return Select(0 < x, logarithm, Select(Equal(x, 0), x.Like(-kInfinity), kNan));
}

}  // namespace

// -2s = f + s f, whose leading term is exact.
Term Log(Term x) {
  const auto [k, f, s] = Reduce(x);
  const Term z = s * s;
  const Term tail = Fma(s, Fma(z, Polynomial(z, kLog), f), k * (kLn2[1] / kUnit));
  return IfPositive(x, Fma(k, kLn2[0] / kUnit, tail + f));
}

Term Log10(Term x) {
  const Reduced reduced = Reduce(x);
  const Term low = Fma(reduced.s, -2 * kLog10OfE[1], reduced.k * (kLog10Of2[1] / kUnit));
  const Term tail = Fma(BeyondFirstTerm(reduced, kLog), kLog10OfE[0], low);
  const Term fraction = Fma(reduced.s, -2 * kLog10OfE[0], tail);
  return IfPositive(x, Fma(reduced.k, kLog10Of2[0] / kUnit, fraction));
}

// k comes from the rounded 1 + x, but f = x / 2^k - (1 - 2^-k) from x itself. With
// 3/4 <= 1 + f < 3/2, that difference has few enough bits to be exact.
Term Log1p(Term x) {
  const Term sum = 1 + x;
  const Term fields = Fields(Bits(sum), 0.75);
  const Term shift = (fields & -kExponentUnit) - kBias * kExponentUnit;
  const Term f = FromBits(Bits(x) - shift) - Fma(FromBits(BitsOf(2) - shift), -0.5, 1);
  const Reduced reduced = {Exponent(sum, fields), f, f / (-2 - f)};

  const Term tail = Fma(reduced.k, kLn2[1] / kUnit, BeyondFirstTerm(reduced, kWideLog));
  const Term logarithm = Fma(reduced.k, kLn2[0] / kUnit, Fma(reduced.s, -2, tail));
  // The result has the sign of x, which only -0 has lost.
  return IfPositive(sum, WithSignOf(x, logarithm));
}

// The last three steps of Horner's rule are made on pairs.
Pair LogAsPair(Term magnitude) {
  const Reduced reduced = Reduce(magnitude);
  const Term s = reduced.s;
  const Term k = Select(Equal(magnitude, 0), -kInfinity, reduced.k);
  const Pair z = ExactProduct(s, s);

  const Term from_fifth = Polynomial(z.high, std::span(kPreciseLog).subspan(1));
  const Pair from_third = ExactFma(z.high, from_fifth, kPreciseLog[0]);
  const Pair from_first = ExactFma(z.high, from_third.high, -2);
  const Term low = Fma(z.high, from_third.low, Fma(z.low, from_third.high, from_first.low));
  const Pair sum = ExactFma(s, from_first.high, k * (kShortLn2[0] / kUnit));

  // e / (1 - s) is about e (1 + s) (1 + z + z^2).
  const Term e = Remainder(reduced);
  const Term shortfall = Fma(Fma(e, s, e), Fma(z.high, z.high, z.high) + 1, sum.low);
  return {sum.high, Fma(k, kShortLn2[1] / kUnit, Fma(s, low, shortfall))};
}

}  // namespace sunda::snippets

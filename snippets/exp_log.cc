// Exp and Log of doubles, with neither a table nor a branch.

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "snippets/coefficients.h"
#include "snippets/functions.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

using Limits = std::numeric_limits<double>;

constexpr int kBias = 1023;
constexpr int64_t kExponentUnit = int64_t{1} << 52;

constexpr int64_t BitsOf(double x) { return std::bit_cast<int64_t>(x); }

}  // namespace

// exp(x) = 2^k exp(r), where x = k ln 2 + r and |r| <= ln 2 / 2.
Term Exp(Term x) {
  const Term rounded = Fma(x, std::numbers::log2e, kRounder + 2 * kBias);
  const Term k = rounded - (kRounder + 2 * kBias);
  const Term r = Fma(k, -kLn2[1], Fma(k, -kLn2[0], x));
  const Term exp_r = Fma(Fma(Polynomial(r, kExp), r, 1), r, 1);

  // 2^k may be no double, so it is applied as near * far. Only the second product can round.
  const Term far = Select(x < 0, x.Like(0x1p-600), 0x1p600);
  const Term near = FromBits((Bits(rounded) << 52) - Bits(far));
  // far * far is zero or infinity, as the result must be for so large an x.
  return Select(746 < Abs(x), far, exp_r * near) * far;
}

// log(x) = k ln 2 + log(m), where x = 2^k m and sqrt(1/2) <= m < sqrt(2). With f = m - 1 and
// s = f / (m + 1), log(m) = 2s + s^3 P = f + s (s^2 P - f), whose leading term is exact.
Term Log(Term x) {
  // The offset carries into the exponent at sqrt(2), and keeps a subnormal's exponent positive.
  constexpr int64_t kLeast = BitsOf(std::numbers::sqrt2 / 2);
  constexpr int kExtraBias = 64;
  const Term normal = Select(x < Limits::min(), Bits(x * 0x1p54) - 54 * kExponentUnit, Bits(x));
  const Term fields = normal + (BitsOf(1) - kLeast + kExtraBias * kExponentUnit);
  const Term m = FromBits((fields & (kExponentUnit - 1)) + kLeast);

  // The special cases reach the result by way of k. It counts in units so large that adding a
  // sliver of x changes it only if x is infinite.
  constexpr double kUnit = 0x1p100;
  constexpr double kCounter = 0x1p52 * kUnit;
  const Term biased = Fma(x, 0x1p-1000, FromBits(fields >> 52 | BitsOf(kCounter)));
  const Term if_not_positive =
      Select(Equal(x, 0), x.Like(-Limits::infinity()), Limits::quiet_NaN());
  const Term k = Select(0 < x, biased - (kCounter + (kBias + kExtraBias) * kUnit), if_not_positive);

  const Term minus_f = 1 - m;
  const Term s = minus_f / (-1 - m);
  const Term z = s * s;
  const Term tail = Fma(s, Fma(z, Polynomial(z, kLog), minus_f), k * (kLn2[1] / kUnit));
  return Fma(k, kLn2[0] / kUnit, tail - minus_f);
}

}  // namespace sunda::snippets

// Each function is looked up, as a pair, at a point so near its input that Taylor's series covers
// the rest, and only the linear term needs more than a double.

#include "snippets/estimates.h"

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

#include "snippets/coefficients.h"
#include "snippets/functions.h"

namespace sunda::snippets {
namespace {

// The tables are computed in this, as Sunda itself is compiled.
using Quad = __float128;
constexpr int kTerms = 36;

// The sum of x^n / n! for n = first, first + step and so on; of alternating signs if step is 2.
constexpr Quad ExponentialSeries(Quad x, int first, int step) {
  Quad sum = 0;
  Quad term = 1;
  for (int n = 0; n < kTerms; term *= x / ++n) {
    if (n % step == first) sum += step == 2 && n % 4 >= 2 ? -term : term;
  }
  return sum;
}

constexpr Quad Logarithm(Quad x) {
  const Quad s = (x - 1) / (x + 1);
  Quad sum = 0;
  for (int n = kTerms + 1; n > 0; n -= 2) sum = sum * s * s + Quad{2} / n;
  return sum * s;
}

// A pair in two adjacent entries.
constexpr void Split(Quad value, double* entries) {
  entries[0] = static_cast<double>(value);
  entries[1] = static_cast<double>(value - entries[0]);
}

// Row j has 2^(j / kExpSteps).
constexpr int kExpStepBits = 8;
constexpr int kExpSteps = 1 << kExpStepBits;
alignas(64) constexpr auto kExpTable = [] {
  std::array<double, size_t{2} * kExpSteps> table{};
  for (size_t j = 0; j < kExpSteps; ++j) {
    Split(ExponentialSeries((Quad{kLn2[0]} + kLn2[1]) * j / kExpSteps, 0, 1), &table[2 * j]);
  }
  return table;
}();

// Row j has -log(j / kLogSteps), if that is near enough to 0. Its high part is a multiple of 2^-42,
// as kShortLn2's is.
constexpr int kLogSteps = 128;
alignas(64) constexpr auto kLogTable = [] {
  std::array<double, size_t{4} * kLogSteps> table{};
  for (size_t j = kLogSteps * 2 / 3; j < kLogSteps * 3 / 2; ++j) {
    const Quad value = Logarithm(Quad{kLogSteps} / j);
    table[2 * j] = static_cast<double>(static_cast<int64_t>(value * 0x1p42)) * 0x1p-42;
    table[2 * j + 1] = static_cast<double>(value - table[2 * j]);
  }
  return table;
}();

// Row j has the sine and the cosine of j / kQuadrantSteps quadrants. By symmetry, the zeros are
// exact.
constexpr int kQuadrantSteps = 64;
alignas(64) constexpr auto kCircleTable = [] {
  std::array<double, size_t{16} * kQuadrantSteps> table{};
  for (size_t j = 0; j < kQuadrantSteps; ++j) {
    const Quad angle = (Quad{kHalfPi[0]} + kHalfPi[1]) * j / kQuadrantSteps;
    Quad sine = ExponentialSeries(angle, 1, 2);
    Quad cosine = ExponentialSeries(angle, 0, 2);
    for (size_t row = j; 4 * row < table.size(); row += kQuadrantSteps) {
      Split(sine, &table[4 * row]);
      Split(cosine, &table[4 * row + 2]);
      cosine = -std::exchange(sine, cosine);
    }
  }
  return table;
}();

// The pair at `column`, in the row whose number is in the low bits of `rounded`.
template <size_t kSize>
Pair LookUp(const std::array<double, kSize>& table, int row_length, Term rounded, int column = 0) {
  static_assert(std::has_single_bit(kSize));
  Builder& b = rounded.builder();
  const Term row = Convert(Type::kI32, Bits(rounded)) * row_length & (kSize - 1);
  const auto entry = [&](int offset) {
    return rounded.With(b.Floating(Op::kLookup, Type::kF64, row.id(), b.I32(offset), kNoNode,
                                   std::bit_cast<uint64_t>(table.data())));
  };
  return {entry(column), entry(column + 1)};
}

Pair Quotient(Pair dividend, Pair divisor) {
  // The low parts are too large to be left out of these.
  const Term reciprocal = 1 / (divisor.high + divisor.low);
  const Term quotient = (dividend.high + dividend.low) * reciprocal;
  const Term remainder =
      Fma(-quotient, divisor.high, dividend.high) + Fma(-quotient, divisor.low, dividend.low);
  return {quotient, remainder * reciprocal};
}

}  // namespace

// With x = k ln 2 / kExpSteps + r.
Estimate EstimateExp(Term x, std::optional<Term> low) {
  constexpr double kSeries[] = {1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120};
  constexpr double kOffset = kRounder + 1023 * kExpSteps;
  const Term rounded = Fma(x, std::numbers::log2e * kExpSteps, kOffset);
  const Term k = rounded - kOffset;
  const Term r_high = Fma(k, -kLn2[0] / kExpSteps, x);  // Exact.
  const Term r =
      low ? r_high + Fma(k, -kLn2[1] / kExpSteps, *low) : Fma(k, -kLn2[1] / kExpSteps, r_high);
  const Pair power = LookUp(kExpTable, 2, rounded);
  const Term rest = Fma(power.high, Fma(r * r, Polynomial(r, kSeries), r), power.low);
  return {{power.high, rest}, FromBits(Bits(rounded) >> kExpStepBits << 52), Abs(x) < 700};
}

// With x = 2^k m, and c near 1 / m but so short that r = m c - 1 is exact,
// log(x) = k ln 2 - log(c) + log(1 + r).
Estimate EstimateLog(Term x) {
  constexpr double kSeries[] = {-1.0 / 2, 1.0 / 3, -1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, -1.0 / 8};
  constexpr double kLeast = std::numbers::sqrt2 / 2;
  const Term fields = Bits(x) + (BitsOf(1) - BitsOf(kLeast));
  const Term k = FromBits(fields >> 52 | BitsOf(0x1p52)) - (0x1p52 + 1023);
  const Term m = FromBits((fields & (kExponentUnit - 1)) + BitsOf(kLeast));
  const Term rounded = 1 / m + kRounder / kLogSteps;
  const Term r = Fma(m, rounded - kRounder / kLogSteps, -1);

  const Pair entry = LookUp(kLogTable, 2, rounded);
  const Pair sum = ExactSum(Fma(k, kShortLn2[0], entry.high), r);
  const Term rest = Fma(r * r, Polynomial(r, kSeries), Fma(k, kShortLn2[1], entry.low) + sum.low);
  return {{sum.high, rest}, x.Like(1), (std::numeric_limits<double>::min() < x) & (x < kInfinity)};
}

// With x = a + r, f(x) = f(a) cos(r) + f'(a) sin(r). Sin and Cos of one input share most nodes.
Estimate EstimateTrigonometric(Op op, Term x) {
  constexpr double kSinSeries[] = {-1.0 / 6, 1.0 / 120, -1.0 / 5040};
  constexpr double kCosSeries[] = {-1.0 / 2, 1.0 / 24, -1.0 / 720};
  const Term rounded = Fma(x, 2 * kQuadrantSteps * std::numbers::inv_pi, kRounder);
  const Term k = rounded - kRounder;
  const Term first = Fma(k, -kHalfPi[0] / kQuadrantSteps, x);  // Exact.
  const Term r = Fma(k, -kHalfPi[1] / kQuadrantSteps, first);
  const Term r_low =
      Fma(k, -kHalfPi[2] / kQuadrantSteps, Fma(k, -kHalfPi[1] / kQuadrantSteps, first - r));
  const Term z = r * r;
  const Term sin_beyond_r = Fma(r * z, Polynomial(z, kSinSeries), r_low);
  const Term cos_less_one = z * Polynomial(z, kCosSeries);

  const auto turned = [&](Pair value, Pair slope, Term by, Term beyond) {
    const Pair sum = ExactFma(slope.high, by, value.high);
    const Term small = Fma(slope.high, beyond, Fma(slope.low, by, value.low));
    return Pair{sum.high, Fma(value.high, cos_less_one, small) + sum.low};
  };
  const Pair sin_a = LookUp(kCircleTable, 4, rounded);
  const Pair cos_a = LookUp(kCircleTable, 4, rounded, 2);
  // Nodes run in the order in which they are made, so one that is made early takes a register.
  const auto sine = [&] { return turned(sin_a, cos_a, r, sin_beyond_r); };
  const auto cosine = [&] { return turned(cos_a, sin_a, -r, -sin_beyond_r); };

  // This leaves out a huge x, a tiny one, and one so near a zero that the result depends on how
  // many bits of pi a routine has. The r of a huge x is still far below it.
  const auto is_valid = [&](Pair value) {
    const Term least = Fma(Abs(x), 0x1p-32, 0x1p-200);
    return least < Abs(value.high);
  };
  if (op == Op::kTan) {
    const Pair dividend = sine();
    const Pair divisor = cosine();
    return {Quotient(dividend, divisor), x.Like(1), is_valid(dividend) & is_valid(divisor)};
  }
  const Pair value = op == Op::kSin ? sine() : cosine();
  return {value, x.Like(1), is_valid(value)};
}

}  // namespace sunda::snippets

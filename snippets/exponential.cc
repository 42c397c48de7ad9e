// Exp, Expm1 and the hyperbolic functions of doubles, with neither a table nor a branch.
//
// Each takes x apart as k ln 2 + r with |r| <= ln 2 / 2, so that exp(x) = 2^k exp(r).

#include <cstdint>
#include <numbers>

#include "snippets/coefficients.h"
#include "snippets/functions.h"
#include "snippets/pair.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

// x = k step ln 2 + r, where `step` is a power of two.
struct Reduced {
  explicit Reduced(Term x, double step = 1)
      : Reduced(x, Fma(x, std::numbers::log2e / step, kRounder + 2 * kBias), step) {}
  Reduced(Term x, Term rounded, double step)
      : rounded(rounded),
        k(rounded - (kRounder + 2 * kBias)),
        r_high(Fma(k, -kLn2[0] * step, x)),
        r_low_per_k(-kLn2[1] * step) {}

  Term RLow() const { return k * r_low_per_k; }
  Term RoundedR() const { return Fma(k, r_low_per_k, r_high); }

  // 2^k / c and c / 2^k, which must be normal, for a power of two c.
  Term PowerOver(Operand auto c) const { return FromBits((Bits(rounded) << 52) - Bits(k.Like(c))); }
  Term OverPower(double c) const {
    return FromBits(Bits(k.Like(c)) + 2 * kBias * kExponentUnit - (Bits(rounded) << 52));
  }

  static constexpr int kBias = 1023;

  Term rounded;  // Its low bits are k + 2 kBias.
  Term k;
  Term r_high;
  double r_low_per_k;
};

// NaN stays NaN.
Term AtMost(double limit, Term x) { return Select(limit < x, limit, x); }

// 2^k may be no double, so it is applied as near * far. Only the second product can round.
Term ScaleExp(Term x, const Reduced& reduced, auto exp_r_times) {
  const Term far = Select(x < 0, x.Like(0x1p-600), 0x1p600);
  // far * far is zero or infinity, as the result must be for so large an x.
  return Select(746 < Abs(x), far, exp_r_times(reduced.PowerOver(far))) * far;
}

// exp(x) + sign exp(-x) = 2^k (major cosh(r) + minor sinh(r)), where major = 1 + sign / 4^k and
// minor = 1 - sign / 4^k. Here both are 256 times that, which keeps every power of two normal.
Term HalfSumOfExps(Term magnitude, double sign) {
  const Reduced reduced(AtMost(711, magnitude));
  const Term root = reduced.OverPower(16);
  const Term signed_root = reduced.OverPower(sign * 16);
  const Term opposite_root = reduced.OverPower(-sign * 16);
  const Pair major = ExactFma(root, signed_root, 256);
  const Term minor = Fma(root, opposite_root, 256);

  const Term r = reduced.RoundedR();
  const Term z = r * r;
  const Pair sum = ExactFma(minor, reduced.r_high, major.high);
  // What major lost in rounding, minor gained.
  const Term low = Fma(minor, reduced.RLow(), Fma(major.low, 1 - r, sum.low));
  const Term series = Fma(major.high, Polynomial(z, kCosh), minor * r * Polynomial(z, kSinh));
  return (sum.high + Fma(z, series, low)) * reduced.PowerOver(512);
}

}  // namespace

// r is added last. Horner's rule to the end would round by more than a step of r, and now and then
// give a smaller result for a larger x.
Term Exp(Term x) {
  const Reduced reduced(x);
  const Term r = reduced.RoundedR();
  const Term less_one = reduced.r_high + Fma(r * r, Polynomial(r, kExp), reduced.RLow());
  return ScaleExp(x, reduced, [&](Term near) { return Fma(less_one, near, near); });
}

// The result must rise with x however small the steps are. So it depends on the rounded r alone,
// and k is chosen again with the low part, which makes every k end at the same r.
Term ExpOfPair(Pair x) {
  const auto rest = [&](const Reduced& by) { return by.r_high + Fma(by.k, by.r_low_per_k, x.low); };
  const Reduced rough(x.high);
  const Reduced reduced(x.high, Fma(rest(rough), std::numbers::log2e, rough.rounded), 1);
  const Term r = rest(reduced);
  const Pair sum = ExactSum(1, r);
  const Term exp_r = sum.high + Fma(r * r, Polynomial(r, kExp), sum.low);
  return ScaleExp(x.high, reduced, [&](Term near) { return exp_r * near; });
}

// exp(x) - 1 = 2^k (1 - 2^-k + r + r^2/2 + r^3 P). The terms can cancel, so the first four are
// summed exactly.
Term Expm1(Term x) {
  const Reduced reduced(Select(x < -40, -40, AtMost(710, x)));
  const Pair constant = ExactFma(reduced.OverPower(2), x.Like(-0.5), 1);
  const Pair quadratic = ExactFma(reduced.r_high, reduced.r_high * 0.5, reduced.r_high);
  const Pair sum = ExactSum(constant.high, quadratic.high);

  const Term r = reduced.RoundedR();
  const Term low_per_k = Fma(r, reduced.r_low_per_k, reduced.r_low_per_k);
  const Term low = Fma(reduced.k, low_per_k, constant.low + quadratic.low) + sum.low;
  const Term total = sum.high + Fma(r * r * r, Polynomial(r, kExpm1), low);
  // The result has the sign of x, which only -0 has lost.
  return WithSignOf(x, total * 2 * reduced.PowerOver(2));
}

Term Sinh(Term x) { return WithSignOf(x, HalfSumOfExps(Abs(x), -1)); }

Term Cosh(Term x) { return HalfSumOfExps(Abs(x), 1); }

// Here k counts steps of ln 2 / 2, whose tanh is b / a with a = 1 + 2^-k and b = 1 - 2^-k. By the
// addition formula, tanh(x) = (b c + a r) / (a c + b r), where c = r coth(r) is nearly 1.
Term Tanh(Term x) {
  const Reduced reduced(AtMost(22, Abs(x)), 0.5);
  const Term r = reduced.r_high;
  const Term power = reduced.OverPower(1);
  const Term a = 1 + power;
  const Term b = Fma(power, -2, a);  // If a has rounded, only the difference still matters.
  const Term z = r * r;
  const Term c_less_one = z * Polynomial(z, kCoth);

  const Term reciprocal = 1 / Fma(b, r, Fma(a, c_less_one, a));
  const Term quotient = Shortened(Fma(a, r, Fma(b, c_less_one, b)) * reciprocal);
  // The division leaves u c + v r, and so short a quotient makes u and v exact.
  const Term u = Fma(-quotient, a, b);
  const Term v = Fma(-quotient, b, a);
  const Term remainder = Fma(v, reduced.RLow(), Fma(u, c_less_one, Fma(v, r, u)));
  return WithSignOf(x, Fma(remainder, reciprocal, quotient));
}

}  // namespace sunda::snippets

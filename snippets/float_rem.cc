// C's fmod, exactly, for floats and doubles.

#include <cmath>
#include <cstdint>

#include "base/check.h"
#include "snippets/functions.h"
#include "snippets/term.h"

namespace sunda::snippets {
namespace {

int FractionBits(Term x) { return x.type() == Type::kF32 ? 23 : 52; }

struct Division {
  Term quotient;
  Term remainder;
};

// For x >= 0 and a finite y > 0. While the quotient is small enough that every integer up to it is
// a float, it is right or one too large, and either way the Fma is exact.
Division Divide(Term x, Term y) {
  const Term quotient = (x / y).Apply(Op::kFloor);
  const Term remainder = Fma(quotient, -y, x);
  return {quotient, Select(remainder < 0, remainder + y, remainder)};
}

// Long division. Each round divides by the least y 2^n for which Divide is exact.
Term Remainder(Term x, Term y) {
  Builder& b = x.builder();
  const int fraction_bits = FractionBits(x);
  const int64_t fraction_mask = (int64_t{1} << fraction_bits) - 1;
  const double whole = std::ldexp(1, fraction_bits);
  const Term digits = Bits(Select(y < 1, y * whole, y)) & fraction_mask;  // Of a subnormal too.
  const Term first = Select((x < kInfinity) & (0 < y), x, kNan);

  const Label again = b.NewLabel();
  const Label done = b.NewLabel();
  const BlockId loop = b.BeginLoop({{first.id()}});
  const Term rest = x.With(b.merged(0));
  b.If((y <= rest).id(), again, done);
  if (b.Bind(again)) {
    const Term scaled = FromBits((Bits(rest) & ~fraction_mask) | digits) * (1 / whole);
    b.EndLoop(loop, {{Divide(rest, Select(y < scaled, scaled, y)).remainder.id()}});
  }
  SUNDA_CHECK(b.Bind(done));
  return rest;
}

}  // namespace

Expansion FloatRem(Term x, Term y, bool speculate) {
  const Term dividend = Abs(x);
  const Term divisor = Abs(y);
  if (!speculate) return {WithSignOf(x, Remainder(dividend, divisor)).id()};
  const auto [quotient, remainder] = Divide(dividend, divisor);
  const Term inexact = std::ldexp(2, FractionBits(x)) <= quotient;
  return {WithSignOf(x, remainder).id(), (~(inexact | Equal(divisor, kInfinity))).id()};
}

}  // namespace sunda::snippets

// Predicts the bits that another implementation of a math function gives, from a bound on its
// error.
//
// The function is estimated as a pair. The other's result before its last rounding is within a
// margin of that: its error plus the estimate's. If both ends of the margin round to one double,
// so does all between them. This is the rounding test of Ziv, "Fast evaluation of elementary
// mathematical functions with correctly rounded last bit", 1991.

#include <optional>

#include "snippets/coefficients.h"
#include "snippets/estimates.h"
#include "snippets/functions.h"
#include "snippets/pair.h"
#include "snippets/snippets.h"
#include "snippets/term.h"

namespace sunda {
namespace snippets {
namespace {

constexpr double kUnit = 0x1p-53;          // Of an error.
constexpr double kLogAsPairError = 0.001;  // Relative.

Term Rounded(const Estimate& estimate, Operand auto margin) {
  const auto [high, low] = estimate.value;
  const Term outer = high + Fma(high, margin, low);
  const Term inner = high + Fma(high, -margin, low);
  return Select(estimate.is_valid & Equal(outer, inner), outer * estimate.scale, kNan);
}

// The tails of a bell curve would otherwise call the routine for every value.
Term RoundedExp(Term x, std::optional<Term> low, Operand auto margin) {
  return Select(x < -750, 0, Rounded(EstimateExp(x, low), margin));
}

Term PredictLog(Op op, Term x, const RoutineError& error) {
  Estimate estimate = EstimateLog(x);
  const double usual = error.relative + kLogError;
  const double near_one = usual + error.in_hard_range + kLogErrorNearOne;
  const Term margin =
      Select(Abs(estimate.value.high) < 0.125, x.Like(near_one * kUnit), usual * kUnit);
  if (op == Op::kLog10) {
    const Pair natural = ExactSum(estimate.value.high, estimate.value.low);
    estimate.value = Product(natural, {x.Like(kLog10OfE[0]), x.Like(kLog10OfE[1])});
  }
  return Rounded(estimate, margin);
}

Term PredictPow(Term x, Term y, const RoutineError& error) {
  const Pair logarithm = LogAsPair(Abs(x));
  const Pair product = ExactProduct(y, logarithm.high);
  const Term margin = Fma(Abs(product.high), (error.magnified + kLogAsPairError) * kUnit,
                          (error.relative + kExpError) * kUnit);
  const Term power = RoundedExp(product.high, Fma(y, logarithm.low, product.low), margin);
  const Term is_odd = IsWhole(y) & ~IsWhole(y * 0.5);
  const Term is_valid = (Abs(y) < kHugeExponent) & (IsWhole(y) | ~(x < 0));
  return Select(is_valid, Select(is_odd, WithSignOf(x, power), power), kNan);
}

Term PredictTrigonometric(Op op, Term x, const RoutineError& error) {
  const Estimate estimate = EstimateTrigonometric(op, x);
  const double usual = error.relative + (op == Op::kTan ? 2 : 1) * kTrigonometricError;
  const double large = usual + error.in_hard_range;
  return Rounded(estimate, Select(error.hard_limit < Abs(x), x.Like(large * kUnit), usual * kUnit));
}

Term Predict(Op op, Term x, NodeId y, const RoutineError& error) {
  switch (op) {
    case Op::kExp: return RoundedExp(x, std::nullopt, (error.relative + kExpError) * kUnit);
    case Op::kLog:
    case Op::kLog10: return PredictLog(op, x, error);
    case Op::kPow: return PredictPow(x, x.With(y), error);
    case Op::kSin:
    case Op::kCos:
    case Op::kTan: return PredictTrigonometric(op, x, error);
    default: return x.Like(kNan);
  }
}

}  // namespace
}  // namespace snippets

NodeId PredictRoutine(Builder& b, Op op, NodeId x, NodeId y, const RoutineError& error) {
  return snippets::Predict(op, {b, x}, y, error).id();
}

}  // namespace sunda

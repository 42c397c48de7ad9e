// Math functions before their last rounding, to a few thousandths of an ulp. Unlike the snippets
// they use tables, and so are for the CPU alone, and they leave out the inputs that are awkward.

#ifndef SUNDA_SNIPPETS_ESTIMATES_H_
#define SUNDA_SNIPPETS_ESTIMATES_H_

#include <optional>

#include "graph/ops.h"
#include "snippets/pair.h"
#include "snippets/term.h"

namespace sunda::snippets {

// Where `is_valid` holds, the result is `value` times the power of two `scale`, and is normal or 0.
struct Estimate {
  Pair value;
  Term scale;
  Term is_valid;
};

// Bounds on their relative errors, in units of 2^-53.
inline constexpr double kExpError = 0.005;
inline constexpr double kLogError = 0.001;
inline constexpr double kLogErrorNearOne = 0.012;  // More, for a result below 1/8.
inline constexpr double kTrigonometricError = 0.002;

Estimate EstimateExp(Term x, std::optional<Term> low);  // Of x + low.
Estimate EstimateLog(Term x);
Estimate EstimateTrigonometric(Op op, Term x);  // Sin, Cos or Tan.

}  // namespace sunda::snippets

#endif  // SUNDA_SNIPPETS_ESTIMATES_H_

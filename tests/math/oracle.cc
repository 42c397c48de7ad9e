#include "tests/math/oracle.h"

#include <mpfr.h>

#include <algorithm>
#include <cmath>

#include "base/check.h"

namespace sunda {
namespace {

// Enough to give an error to a two-thousandth of an ulp.
constexpr int kBits = 64;

// Rounds towards zero, so that the truth stays in its binade. Returns 0 if it is exact.
int Compute(Op op, Input input, mpfr_ptr truth) {
  MPFR_DECL_INIT(x, 53);
  MPFR_DECL_INIT(y, 53);
  mpfr_set_d(x, input.x, MPFR_RNDN);
  mpfr_set_d(y, input.y, MPFR_RNDN);
  switch (op) {
    case Op::kFloatRem: return mpfr_fmod(truth, x, y, MPFR_RNDZ);
    case Op::kExp: return mpfr_exp(truth, x, MPFR_RNDZ);
    case Op::kExpm1: return mpfr_expm1(truth, x, MPFR_RNDZ);
    case Op::kLog: return mpfr_log(truth, x, MPFR_RNDZ);
    case Op::kLog10: return mpfr_log10(truth, x, MPFR_RNDZ);
    case Op::kLog1p: return mpfr_log1p(truth, x, MPFR_RNDZ);
    case Op::kPow:
      if (std::fabs(input.x) == 1 && !std::isfinite(input.y)) mpfr_set_nan(x);  // In C it is 1.
      return mpfr_pow(truth, x, y, MPFR_RNDZ);
    case Op::kCbrt: return mpfr_cbrt(truth, x, MPFR_RNDZ);
    case Op::kHypot: return mpfr_hypot(truth, x, y, MPFR_RNDZ);
    case Op::kSin: return mpfr_sin(truth, x, MPFR_RNDZ);
    case Op::kCos: return mpfr_cos(truth, x, MPFR_RNDZ);
    case Op::kTan: return mpfr_tan(truth, x, MPFR_RNDZ);
    case Op::kAsin: return mpfr_asin(truth, x, MPFR_RNDZ);
    case Op::kAcos: return mpfr_acos(truth, x, MPFR_RNDZ);
    case Op::kAtan: return mpfr_atan(truth, x, MPFR_RNDZ);
    case Op::kAtan2: return mpfr_atan2(truth, x, y, MPFR_RNDZ);
    case Op::kSinh: return mpfr_sinh(truth, x, MPFR_RNDZ);
    case Op::kCosh: return mpfr_cosh(truth, x, MPFR_RNDZ);
    case Op::kTanh: return mpfr_tanh(truth, x, MPFR_RNDZ);
    default: SUNDA_UNREACHABLE();
  }
}

// Java fixes some results that are not exact: limits, and the angles of the axes and diagonals.
bool MustBeNearest(Op op, Input input, double nearest) {
  const auto is_extreme = [](double x) { return x == 0 || std::isinf(x); };
  switch (op) {
    case Op::kExpm1: return nearest == -1;
    case Op::kTanh: return std::fabs(nearest) == 1;
    case Op::kAtan: return is_extreme(input.x);
    case Op::kAtan2: return is_extreme(input.x) || is_extreme(input.y);
    default: return false;
  }
}

}  // namespace

double ErrorInUlps(Op op, Input input, double result) {
  MPFR_DECL_INIT(truth, kBits);
  const bool is_exact = Compute(op, input, truth) == 0;
  const double nearest = mpfr_get_d(truth, MPFR_RNDN);
  if (std::isnan(nearest) && std::isnan(result)) return 0;
  if (std::isnan(nearest) || std::isnan(result)) return INFINITY;
  if (std::signbit(nearest) != std::signbit(result)) return INFINITY;
  if (mpfr_regular_p(truth) == 0 || mpfr_get_exp(truth) > 1024 ||
      (is_exact && mpfr_cmp_d(truth, nearest) == 0) || MustBeNearest(op, input, nearest)) {
    return result == nearest ? 0 : INFINITY;
  }

  MPFR_DECL_INIT(error, kBits);
  mpfr_set_d(error, result, MPFR_RNDN);
  if (std::isinf(result)) mpfr_set_si_2exp(error, result < 0 ? -1 : 1, 1024, MPFR_RNDN);
  mpfr_sub(error, error, truth, MPFR_RNDN);
  mpfr_div_2si(error, error, std::max<mpfr_exp_t>(mpfr_get_exp(truth) - 53, -1074), MPFR_RNDN);
  return std::fabs(mpfr_get_d(error, MPFR_RNDN));
}

bool Rises(Op op, Input from, Input to) {
  MPFR_DECL_INIT(first, 200);
  MPFR_DECL_INIT(second, 200);
  Compute(op, from, first);
  Compute(op, to, second);
  return mpfr_less_p(first, second) != 0;
}

}  // namespace sunda

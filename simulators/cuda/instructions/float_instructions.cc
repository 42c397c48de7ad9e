// Floating-point arithmetic, rounded to nearest.
//
// add, sub and mul without a rounding modifier are left out on purpose: ptxas may fuse them, so
// the PTX does not determine their result.

#include <cmath>

#include "simulators/cuda/instructions/instruction_set.h"

namespace sunda::cuda_sim {
namespace {

// min and max drop a NaN, and order -0 below +0.
template <typename T>
T Extreme(T a, T b, bool least) {
  if (std::isnan(a)) return b;
  if (std::isnan(b)) return a;
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  return a_is_less == least ? a : b;
}

double FlushToZero(double value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0, value) : value;
}

// These instructions read and write only the upper 32 bits.
double ApproximateReciprocal(double value, bool of_root) {
  constexpr uint64_t kUpper = 0xffffffff00000000;
  const double upper = FlushToZero(FromBits<double>(ToBits(value) & kUpper));
  const double reciprocal = 1 / (of_root ? std::sqrt(upper) : upper);
  if (std::isnan(value) || std::isnan(reciprocal)) return FromBits<double>(0x7fffffff00000000);
  return FromBits<double>(ToBits(FlushToZero(reciprocal)) & kUpper);
}

}  // namespace

void DefineFloatInstructions(InstructionSet& set) {
  ForEachType<float, double>([&]<typename T> {
    set.Define<T>("add.rn", [](T a, T b) { return Canonical(a + b); });
    set.Define<T>("sub.rn", [](T a, T b) { return Canonical(a - b); });
    set.Define<T>("mul.rn", [](T a, T b) { return Canonical(a * b); });
    set.Define<T>("div.rn", [](T a, T b) { return Canonical(a / b); });
    set.Define<T>("rcp.rn", [](T a) { return Canonical(1 / a); });
    set.Define<T>("sqrt.rn", [](T a) { return Canonical(std::sqrt(a)); });
    set.Define<T>("fma.rn", [](T a, T b, T c) { return Canonical(std::fma(a, b, c)); });
    set.Define<T>("abs", [](T a) { return Canonical(std::abs(a)); });
    set.Define<T>("neg", [](T a) { return Canonical(-a); });
    set.Define<T>("min", [](T a, T b) { return Canonical(Extreme(a, b, true)); });
    set.Define<T>("max", [](T a, T b) { return Canonical(Extreme(a, b, false)); });
    set.Define<T>("copysign", [](T sign, T magnitude) { return std::copysign(magnitude, sign); });
  });
  set.Define<double>("rcp.approx.ftz", [](double a) { return ApproximateReciprocal(a, false); });
  set.Define<double>("rsqrt.approx.ftz", [](double a) { return ApproximateReciprocal(a, true); });
}

}  // namespace sunda::cuda_sim

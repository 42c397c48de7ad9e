// cvt. A rounding modifier is required exactly where the conversion can be inexact.

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "simulators/cuda/instructions/instruction_set.h"

namespace sunda::cuda_sim {
namespace {

// The value is the letter in the modifier.
enum class Rounding : char { kNearest = 'n', kZero = 'z', kDown = 'm', kUp = 'p' };

double RoundToInteger(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kNearest: return std::nearbyint(value);
    case Rounding::kZero: return std::trunc(value);
    case Rounding::kDown: return std::floor(value);
    case Rounding::kUp: return std::ceil(value);
  }
  return value;
}

using Exact = long double;  // NOLINT(google-runtime-float): no other type is wide enough.

// Rounds to nearest, then steps back if that went the wrong way.
template <typename To>
To RoundDirected(Exact exact, Rounding rounding) {
  static_assert(std::numeric_limits<Exact>::digits >= 64, "must hold any source exactly");
  constexpr To kInfinity = std::numeric_limits<To>::infinity();
  const bool down = rounding == Rounding::kDown || (rounding == Rounding::kZero && exact > 0);
  const auto nearest = static_cast<To>(exact);
  const bool overshot = down ? nearest > exact : nearest < exact;
  return overshot ? std::nextafter(nearest, down ? -kInfinity : kInfinity) : nearest;
}

template <typename To, typename From>
To ToFloat(From value, Rounding rounding) {
  return Canonical(rounding == Rounding::kNearest ? static_cast<To>(value)
                                                  : RoundDirected<To>(value, rounding));
}

// Saturates. NaN gives zero from f32 to 32 bits or fewer, and otherwise only the top bit.
template <typename To, typename From>
To ToInteger(From value, Rounding rounding) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value)) {
    return sizeof(From) < 8 && sizeof(To) < 8 ? 0
                                              : FromBits<To>(uint64_t{1} << (kBitWidth<To> - 1));
  }
  const double rounded = RoundToInteger(value, rounding);
  if (rounded <= static_cast<double>(Limits::min())) return Limits::min();
  if (rounded >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<To>(rounded);
}

template <typename To, typename From>
To Saturate(From value) {
  if (std::in_range<To>(value)) return static_cast<To>(value);
  return value > 0 ? std::numeric_limits<To>::max() : std::numeric_limits<To>::min();
}

template <typename To, typename From, Rounding kRounding>
void DefineRounded(InstructionSet& set) {
  const std::string stem = std::string("cvt.r") + static_cast<char>(kRounding);
  if constexpr (std::is_integral_v<To>) {
    const auto convert = [](From a) { return ToInteger<To>(a, kRounding); };
    set.Define<To, From>(stem + "i", convert, Syntax::kConvert);
    set.Define<To, From>(stem + "i.sat", convert, Syntax::kConvert);
  } else if constexpr (std::is_same_v<To, From>) {
    set.Define<To, From>(
        stem + "i", [](From a) { return Canonical(static_cast<To>(RoundToInteger(a, kRounding))); },
        Syntax::kConvert);
  } else {
    set.Define<To, From>(stem, [](From a) { return ToFloat<To>(a, kRounding); }, Syntax::kConvert);
  }
}

template <typename To, typename From>
void DefineConversion(InstructionSet& set) {
  constexpr bool kIntegers = std::is_integral_v<To> && std::is_integral_v<From>;
  if constexpr (kIntegers || (std::is_same_v<To, double> && std::is_same_v<From, float>)) {
    set.Define<To, From>("cvt", [](From a) { return static_cast<To>(a); }, Syntax::kConvert);
  } else {
    DefineRounded<To, From, Rounding::kNearest>(set);
    DefineRounded<To, From, Rounding::kZero>(set);
    DefineRounded<To, From, Rounding::kDown>(set);
    DefineRounded<To, From, Rounding::kUp>(set);
  }
  // .sat is illegal where nothing can saturate.
  if constexpr (kIntegers) {
    using Limits = std::numeric_limits<From>;
    if constexpr (!std::in_range<To>(Limits::min()) || !std::in_range<To>(Limits::max())) {
      set.Define<To, From>("cvt.sat", [](From a) { return Saturate<To>(a); }, Syntax::kConvert);
    }
  }
}

template <typename Body>
void ForEachNumericType(Body body) {
  ForEachType<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float,
              double>(body);
}

}  // namespace

void DefineConversions(InstructionSet& set) {
  ForEachNumericType([&]<typename To> {
    ForEachNumericType([&]<typename From> { DefineConversion<To, From>(set); });
  });
}

}  // namespace sunda::cuda_sim

#include "base/float_mode.h"

#include <xmmintrin.h>

namespace sunda {
namespace {

constexpr unsigned kControlBits = 0xffc0;  // The others only record exceptions.
constexpr unsigned kStandardMode = 0x1f80;

struct ThreadState {
  bool is_standard = false;
  unsigned host_mode = kStandardMode;  // While `is_standard`.
};

thread_local ThreadState state;

// Writing the register stalls the pipeline, and nearly all hosts have the standard mode already.
bool Switch(bool is_standard) {
  if (state.is_standard == is_standard) return is_standard;
  state.is_standard = is_standard;
  if (is_standard) state.host_mode = _mm_getcsr();
  if ((state.host_mode & kControlBits) != kStandardMode) {
    _mm_setcsr(is_standard ? kStandardMode : state.host_mode);
  }
  return !is_standard;
}

// Volatile accesses keep the conversion inside the scope.
template <typename To, typename From>
To Convert(From value) {
  const StandardFloatMode mode;
  const volatile From from = value;
  const volatile To to = static_cast<To>(from);
  return to;
}

}  // namespace

FloatModeScope::FloatModeScope(bool is_standard) : was_standard_(Switch(is_standard)) {}
FloatModeScope::~FloatModeScope() { Switch(was_standard_); }

float ToFloat(double value) { return Convert<float>(value); }
double ToDouble(float value) { return Convert<double>(value); }

}  // namespace sunda

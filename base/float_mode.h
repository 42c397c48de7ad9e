// A thread's floating-point mode (MXCSR): how it rounds, whether it flushes subnormals, and which
// exceptions trap. A host may set any, and a library built with -ffast-math does so when it loads.
// Sunda computes in IEEE 754's default mode, and the host's own code runs in the host's.

#ifndef SUNDA_BASE_FLOAT_MODE_H_
#define SUNDA_BASE_FLOAT_MODE_H_

namespace sunda {

// The compiler may move arithmetic on local values out of such a scope, but not that of a function
// in another file.
class FloatModeScope {
 public:
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;

 protected:
  explicit FloatModeScope(bool is_standard);
  ~FloatModeScope();

 private:
  const bool was_standard_;
};

// Around whatever computes. One inside another does nothing.
class StandardFloatMode : FloatModeScope {
 public:
  StandardFloatMode() : FloatModeScope(/*is_standard=*/true) {}
};

// Around a call back into the host. If that changes the mode, the change is the host's to keep.
class HostFloatMode : FloatModeScope {
 public:
  HostFloatMode() : FloatModeScope(/*is_standard=*/false) {}
};

// Conversions in the standard mode.
float ToFloat(double value);
double ToDouble(float value);

}  // namespace sunda

#endif  // SUNDA_BASE_FLOAT_MODE_H_

// Assertions, for what only a bug in Sunda can cause. What a user can cause is an absl::Status.

#ifndef SUNDA_BASE_CHECK_H_
#define SUNDA_BASE_CHECK_H_

namespace sunda {

[[noreturn]] void CheckFailed(const char* file, int line, const char* what);

}  // namespace sunda

// Stays on in optimized builds: stopping is better than miscompiling.
#define SUNDA_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::sunda::CheckFailed(__FILE__, __LINE__, #condition))

#define SUNDA_UNREACHABLE() ::sunda::CheckFailed(__FILE__, __LINE__, "unreachable")

#endif  // SUNDA_BASE_CHECK_H_

// Measures work on a small stack. Linking this replaces operator new.

#ifndef SUNDA_TESTS_LIMITS_METER_H_
#define SUNDA_TESTS_LIMITS_METER_H_

#include <cstddef>
#include <cstdint>
#include <functional>

namespace sunda {

inline constexpr size_t kSmallStackBytes = size_t{512} << 10;

struct Usage {
  double seconds = 0;      // Of the processor's time, so other processes hardly matter.
  int64_t peak_bytes = 0;  // Above what was allocated before.
};

// Runs `work` on a thread with kSmallStackBytes of stack.
Usage Meter(const std::function<void()>& work);

}  // namespace sunda

#endif  // SUNDA_TESTS_LIMITS_METER_H_

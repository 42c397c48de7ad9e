// Adds the time for which it lives to a total.

#ifndef SUNDA_RUNTIME_SUPPORT_STOPWATCH_H_
#define SUNDA_RUNTIME_SUPPORT_STOPWATCH_H_

#include <chrono>

namespace sunda {

class Stopwatch {
 public:
  // Does not read the clock if `total` is null.
  explicit Stopwatch(std::chrono::nanoseconds* total) : total_(total) {
    if (total_ != nullptr) start_ = std::chrono::steady_clock::now();
  }
  ~Stopwatch() {
    if (total_ != nullptr) *total_ += std::chrono::steady_clock::now() - start_;
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  std::chrono::nanoseconds* total_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_SUPPORT_STOPWATCH_H_

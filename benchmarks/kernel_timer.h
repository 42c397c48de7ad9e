// Times kernels on the GPU's own clock, leaving out copies and the host's work.

#ifndef SUNDA_BENCHMARKS_KERNEL_TIMER_H_
#define SUNDA_BENCHMARKS_KERNEL_TIMER_H_

#include <cstddef>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "benchmarks/workloads/timing.h"
#include "runtime/cuda/driver.h"

namespace sunda::bench {

class KernelTimer {
 public:
  static absl::StatusOr<KernelTimer> Load(const std::string& library);

  // The library's own functions.
  const cuda::Driver& driver() const { return driver_; }
  // The same, but its launches are timed, and may be made only within TimeKernels.
  cuda::Driver TimedDriver() const;

  // The sum, over the timed launches that `run` makes, of the time between two events around each.
  absl::StatusOr<Seconds> TimeKernels(const Runner& run) const;
  // The time between two events around a copy within the GPU, in the current context.
  absl::StatusOr<Seconds> TimeCopy(cuda::Address to, cuda::Address from, size_t bytes) const;

 private:
  // Adds to `total`.
  cuda::Result BetweenEvents(const std::function<cuda::Result()>& enqueue, Seconds& total) const;
  template <typename... Arguments>
  static cuda::Result TimedLaunch(Arguments... arguments);

  cuda::Driver driver_;
  cuda::Result (*copy_)(cuda::Address to, cuda::Address from, size_t bytes) = nullptr;
  cuda::Result (*create_event_)(cuda::Handle*, unsigned flags) = nullptr;
  cuda::Result (*record_event_)(cuda::Handle, cuda::Handle stream) = nullptr;
  cuda::Result (*elapsed_time_)(float* milliseconds, cuda::Handle, cuda::Handle) = nullptr;
  cuda::Result (*destroy_event_)(cuda::Handle) = nullptr;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_KERNEL_TIMER_H_

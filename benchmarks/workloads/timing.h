#ifndef SUNDA_BENCHMARKS_WORKLOADS_TIMING_H_
#define SUNDA_BENCHMARKS_WORKLOADS_TIMING_H_

#include <chrono>
#include <functional>

#include "base/status.h"

namespace sunda::bench {

using Seconds = std::chrono::duration<double>;
using Runner = std::function<absl::Status()>;

// The wall-clock time of one run.
inline absl::StatusOr<Seconds> Time(const Runner& run) {
  const auto start = std::chrono::steady_clock::now();
  SUNDA_RETURN_IF_ERROR(run());
  return std::chrono::steady_clock::now() - start;
}

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_WORKLOADS_TIMING_H_

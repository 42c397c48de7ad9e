#include "runtime/pinned_run.h"

#include <algorithm>
#include <span>

#include "runtime/stopwatch.h"

namespace sunda {

absl::Status RunPinned(Kernel& kernel, Job& job, Host& host,
                       std::chrono::nanoseconds max_pin_time) {
  const std::span<PinnedArray> arrays = job.heap.arrays();
  if (arrays.empty()) return kernel.Run(job);
  do {
    const bool is_bounded = max_pin_time.count() > 0;
    std::chrono::nanoseconds pin_time{0};
    absl::Status status;
    {
      const Stopwatch pinning(is_bounded ? &pin_time : nullptr);
      status = host.Pin(arrays);
    }
    // What has run must still be written back. The next round will meet the error again.
    if (!status.ok()) return job.next == job.first ? status : absl::OkStatus();
    // However many arrays there are, pinning does not come to outweigh running.
    if (is_bounded) job.max_run_time = std::max(max_pin_time, 4 * pin_time);
    status = kernel.Run(job);
    if (!status.ok() && !absl::IsDataLoss(status)) {
      for (PinnedArray& array : arrays) array.writes = array.only_adds = false;
    }
    host.Unpin(arrays);
    if (!status.ok()) return status;
  } while (job.should_continue());
  return absl::OkStatus();
}

}  // namespace sunda

#include "runtime/launch/pinned_run.h"

#include <span>

#include "base/status.h"

namespace sunda {

absl::Status RunPinned(Kernel& kernel, Job& job, Host& host,
                       std::chrono::nanoseconds max_pin_time) {
  const std::span<PinnedArray> arrays = job.heap.arrays();
  job.host = &host;
  job.max_pin_time = max_pin_time;
  job.is_pinned = max_pin_time.count() == 0 || !kernel.can_stage_arrays();
  if (arrays.empty() || !job.is_pinned) return kernel.Run(job);

  SUNDA_RETURN_IF_ERROR(host.Pin(arrays));
  absl::Status status = kernel.Run(job);
  if (!status.ok() && !absl::IsDataLoss(status)) {
    for (PinnedArray& array : arrays) array.writes = array.only_adds = false;
  }
  if (job.is_pinned) host.Unpin(arrays);  // Not if pinning failed after a pause.
  return status;
}

}  // namespace sunda

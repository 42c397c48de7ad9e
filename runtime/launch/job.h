// What a Kernel is asked to run: the items of a launch that have not started yet. Items are
// numbered in index order, x + extent[0] * (y + extent[1] * z).

#ifndef SUNDA_RUNTIME_LAUNCH_JOB_H_
#define SUNDA_RUNTIME_LAUNCH_JOB_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "abi/kernel_interface.h"
#include "abi/prologue.h"
#include "absl/status/status.h"
#include "runtime/heap/launch_heap.h"
#include "runtime/launch/exit_log.h"

namespace sunda {

inline uint64_t ItemAt(const Extent& extent, const Extent& index) {
  return index[0] + extent[0] * (index[1] + extent[1] * static_cast<uint64_t>(index[2]));
}

inline Extent IndexOf(const Extent& extent, uint64_t item) {
  if (std::cmp_less(item, extent[0])) return {static_cast<int32_t>(item), 0, 0};
  const uint64_t row = item / extent[0];
  return {static_cast<int32_t>(item % extent[0]), static_cast<int32_t>(row % extent[1]),
          static_cast<int32_t>(row / extent[1])};
}

// When a job stops, once one of its items has deoptimized. That item may be about to throw, which
// would waste what is started meanwhile; but stopping means gathering the heap again.
struct StopThreshold {
  uint64_t item = 0;   // No item starts from this one on,
  uint64_t exits = 0;  // or once more than so many have deoptimized.
};

struct Job {
  const KernelInterface& kernel;
  std::span<const Value> steps;  // The prologue's values.
  LaunchHeap& heap;              // Gathered, but not packed.
  ExitLog& exits;
  int dimensions;
  Extent extent;
  uint64_t next;  // The first item that has not started.
  uint64_t end;
  // How many items may start before the device looks whether any has deoptimized. It doubles each
  // time.
  uint64_t slice_limit;
  StopThreshold threshold;
  uint32_t scratch_bytes = 0;  // For each item, if the kernel uses scratch memory.

  // For a device that runs on the host's threads; zero is no limit.
  int max_threads = 0;
  // No item starts after it, but for the first. A GPU looks at it between grids.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  // On the CPU: called on the caller's thread in each pause, while no array is pinned and no thread
  // is running the kernel. If it is set, a job with a `max_pin_time` pauses even with no arrays.
  // An error ends the job with kDataLoss, and no item runs any further.
  std::function<absl::Status()> at_pause;

  // RunPinned sets these three. Zero is no limit.
  Host* host = nullptr;
  std::chrono::nanoseconds max_pin_time{0};
  bool is_pinned = true;  // Whether the heap's arrays are.

  std::chrono::nanoseconds* kernel_time = nullptr;  // Added to, unless it is null.
  uint64_t array_bytes_to_device = 0;
  uint64_t array_bytes_from_device = 0;
  uint64_t result = 0;  // SaveAreaHeader::result.
  uint64_t first = next;

  // No item at or after this one should start, given those that have deoptimized so far.
  uint64_t stop_item() const {
    if (exits.count() == 0) return end;
    if (exits.is_urgent() || exits.count() > threshold.exits) return 0;
    return std::min(end, threshold.item);
  }

  // Asked between slices.
  bool should_continue() const {
    if (next >= stop_item()) return false;
    if (next == first) return true;
    return (heap.arena_bytes() == 0 || ArenaHasRoom()) &&
           (!deadline || std::chrono::steady_clock::now() < *deadline);
  }

  // The most items that the next slice may have.
  uint64_t TakeSliceLimit() {
    const uint64_t limit = std::min(slice_limit, end - next);
    if (slice_limit < end) slice_limit *= 2;
    return limit;
  }

  // For the next slice, if its items allocate as much as those so far.
  bool ArenaHasRoom() const {
    const auto items = static_cast<double>(next - first + std::min(slice_limit, end - next));
    return static_cast<double>(heap.arena_used()) / static_cast<double>(next - first) * items <=
           static_cast<double>(heap.arena_bytes());
  }
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_JOB_H_

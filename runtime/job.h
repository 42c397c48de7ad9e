// What a Kernel is asked to run: the items of a launch that have not started yet. Items are
// numbered in index order, x + extent[0] * (y + extent[1] * z).

#ifndef SUNDA_RUNTIME_JOB_H_
#define SUNDA_RUNTIME_JOB_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lir/kernel_interface.h"
#include "phases/prologue.h"
#include "runtime/launch_heap.h"

namespace sunda {

inline uint64_t ItemAt(const Extent& extent, const Extent& index) {
  return index[0] + extent[0] * (index[1] + extent[1] * static_cast<uint64_t>(index[2]));
}

inline Extent IndexOf(const Extent& extent, uint64_t item) {
  if (item < static_cast<uint64_t>(extent[0])) return {static_cast<int32_t>(item), 0, 0};
  const uint64_t row = item / extent[0];
  return {static_cast<int32_t>(item % extent[0]), static_cast<int32_t>(row % extent[1]),
          static_cast<int32_t>(row / extent[1])};
}

struct Job {
  const KernelInterface& kernel;
  std::span<const Value> steps;  // The prologue's values.
  LaunchHeap& heap;              // Gathered and pinned, but not packed.
  Extent extent;
  uint64_t next;  // The first item that has not started.
  uint64_t end;
  // How many items may start before the device looks whether any has left. It doubles each time.
  uint64_t slice_limit;

  uint64_t result = 0;             // SaveAreaHeader::result.
  std::vector<std::byte> records;  // The exit records, in any order.

  bool should_continue() const { return next < end && records.empty(); }

  // The most items that the next slice may have.
  uint64_t TakeSliceLimit() {
    const uint64_t limit = std::min(slice_limit, end - next);
    if (slice_limit < end) slice_limit *= 2;
    return limit;
  }
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_JOB_H_

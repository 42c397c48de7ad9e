// The work items that deoptimized, each with the frames in which the interpreter goes on.
//
// A record (abi/launch.h) is decoded as soon as the kernel has returned, with the item's stack and
// the objects that it can reach in its scratch memory, since the next items use that memory again.
// The host is not called until then: references stay References, which the write-back turns into
// ids.

#ifndef SUNDA_RUNTIME_LAUNCH_EXIT_LOG_H_
#define SUNDA_RUNTIME_LAUNCH_EXIT_LOG_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "abi/exit_sites.h"
#include "absl/status/status.h"
#include "runtime/heap/new_objects.h"

namespace sunda {

struct Job;

struct ExitedItem {
  uint64_t item;
  ExitCause cause;
  uint32_t frame_count;  // Zero if the item starts again.
  // In the lists of SavedItems.
  size_t first_frame;
  size_t first_value;
  size_t first_reference;
};

struct SavedItems {
  // Whether that value of a frame is in `references`, and not in `values`.
  static bool IsReference(const FrameValue& value) {
    return value.type == Type::kRef &&
           (value.source == FrameValue::kSlot || value.source == FrameValue::kObject);
  }

  std::vector<ExitedItem> items;         // In any order.
  std::vector<const ExitFrame*> frames;  // Each item's outermost first.
  std::vector<Value> values;
  std::vector<uint32_t> references;
  NewObjects objects;
};

// Several threads may add to it at once.
class ExitLog {
 public:
  // An error is one of `fetch`, which is asked only for scratch memory.
  absl::Status Add(const Job& job, std::span<const std::byte> records, Fetch fetch);

  uint64_t count() const { return count_.load(std::memory_order_relaxed); }
  // Whether more items would only deoptimize too, for want of arena, or would take too much memory.
  bool is_urgent() const { return is_urgent_.load(std::memory_order_relaxed); }

  // Leaves the log empty.
  SavedItems Take();

 private:
  std::mutex mutex_;
  SavedItems saved_;
  std::atomic<uint64_t> count_ = 0;
  std::atomic<bool> is_urgent_ = false;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_EXIT_LOG_H_

// What a method has learnt about the memory that its items take.

#ifndef SUNDA_RUNTIME_MEMORY_SIZES_H_
#define SUNDA_RUNTIME_MEMORY_SIZES_H_

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "phases/heap_layout.h"

namespace sunda {

// Several threads may use it at once.
class MemorySizes {
 public:
  static constexpr uint32_t kMinScratchBytes = 2 << 10;
  static constexpr uint32_t kMaxScratchBytes = 8 << 20;
  static constexpr uint64_t kMinArenaBytes = 64 << 10;
  static constexpr uint64_t kMaxArenaBytes = 512 << 20;

  uint32_t scratch_bytes() const { return scratch_bytes_.load(std::memory_order_relaxed) + kSkew; }

  // After an item has found `had` too little. Returns whether there is more now.
  bool GrowScratch(uint32_t had) {
    const uint32_t size = had - kSkew;
    Raise(scratch_bytes_, std::min(4 * size, kMaxScratchBytes));
    return size < kMaxScratchBytes;
  }

  // Zero if the kernel has no arena.
  uint64_t ArenaBytesPerItem(const HeapLayout& layout) const {
    if (layout.arena_bytes_per_item == 0) return 0;
    return std::max<uint64_t>(layout.arena_bytes_per_item,
                              arena_bytes_per_item_.load(std::memory_order_relaxed));
  }

  static uint64_t ArenaBytes(uint64_t bytes_per_item, uint64_t items) {
    if (bytes_per_item == 0) return 0;
    return std::min(kMinArenaBytes + bytes_per_item * std::min(items, kMaxArenaBytes),
                    kMaxArenaBytes);
  }

  // `items` items asked for `bytes` in all. If they ran out, they would have asked for more.
  void LearnArena(uint64_t bytes, uint64_t items, bool ran_out) {
    const uint64_t mean = std::min(bytes / items + 1, kMaxArenaBytes);
    Raise(arena_bytes_per_item_, std::min(ran_out ? 4 * mean : mean + mean / 4, kMaxArenaBytes));
  }

 private:
  // With a stride that is a power of two, all items' memory would fall in the same cache sets.
  static constexpr uint32_t kSkew = 64;

  template <typename T>
  static void Raise(std::atomic<T>& size, T wanted) {
    T now = size.load(std::memory_order_relaxed);
    while (now < wanted && !size.compare_exchange_weak(now, wanted, std::memory_order_relaxed)) {
    }
  }

  std::atomic<uint32_t> scratch_bytes_ = kMinScratchBytes;
  std::atomic<uint64_t> arena_bytes_per_item_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_MEMORY_SIZES_H_

// How much scratch memory and arena a method gives its items.
//
// A size grows as soon as items need it to, and falls to a quarter once many items in many rounds
// have done without the rest. So one outlier does not slow every later launch.

#ifndef SUNDA_RUNTIME_LAUNCH_MEMORY_SIZES_H_
#define SUNDA_RUNTIME_LAUNCH_MEMORY_SIZES_H_

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "abi/heap_layout.h"

namespace sunda {

// Several threads may use it at once.
class MemorySizes {
 public:
  static constexpr uint32_t kMinScratchBytes = 2 << 10;
  static constexpr uint32_t kMaxScratchBytes = 8 << 20;
  static constexpr uint64_t kMinArenaBytes = 64 << 10;
  static constexpr uint64_t kMaxArenaBytes = 512 << 20;

  uint32_t scratch_bytes() const { return static_cast<uint32_t>(scratch_.bytes()) + kSkew; }

  // After as many as `exits` items have found `had` too little. Returns whether there is more now.
  bool GrowScratch(uint32_t had, uint64_t exits) {
    const uint32_t size = had - kSkew;
    scratch_.Need(std::min(kStep * size, kMaxScratchBytes), exits);
    return size < kMaxScratchBytes;
  }

  // After `items` items have had enough. What they used is not measured, so only trying shows
  // whether less would do. Returns whether there is less now.
  bool TryLessScratch(uint64_t items) {
    return scratch_.bytes() > kMinScratchBytes && scratch_.Spare(items, kMinScratchBytes);
  }

  // Zero if the kernel has no arena.
  uint64_t ArenaBytesPerItem(const HeapLayout& layout) const {
    if (layout.arena_bytes_per_item == 0) return 0;
    return std::max<uint64_t>(layout.arena_bytes_per_item, arena_per_item_.bytes());
  }

  static uint64_t ArenaBytes(uint64_t bytes_per_item, uint64_t items) {
    if (bytes_per_item == 0) return 0;
    return std::min(kMinArenaBytes + bytes_per_item * std::min(items, kMaxArenaBytes),
                    kMaxArenaBytes);
  }

  // `items` items asked for `bytes` in all. If they ran out, they would have asked for more.
  void LearnArena(uint64_t bytes, uint64_t items, bool ran_out) {
    const uint64_t mean = std::min(bytes / items + 1, kMaxArenaBytes);
    const uint64_t wanted = std::min(ran_out ? kStep * mean : mean + mean / 4, kMaxArenaBytes);
    if (kStep * wanted > arena_per_item_.bytes()) {
      arena_per_item_.Need(wanted, 0);
    } else {
      arena_per_item_.Spare(items, wanted);
    }
  }

 private:
  static constexpr uint32_t kStep = 4;
  // With a stride that is a power of two, all items' memory would fall in the same cache sets.
  static constexpr uint32_t kSkew = 64;

  // A race between threads at worst makes it shrink a little sooner or later.
  class Size {
   public:
    explicit Size(uint64_t bytes) : bytes_(bytes) {}

    uint64_t bytes() const { return bytes_; }

    // Shrinking may cost `exits` items in the interpreter again, so it waits until they are paid
    // for.
    void Need(uint64_t wanted, uint64_t exits) {
      if (calm_rounds_ != 0) calm_items_ = calm_rounds_ = 0;
      uint64_t now = bytes_;
      if (now >= wanted) return;
      shrink_threshold_ =
          shrink_threshold_ * (has_shrunk_.exchange(false) ? kStep : 1) + exits * kItemsPerExit;
      while (now < wanted && !bytes_.compare_exchange_weak(now, wanted)) {
      }
    }

    // Returns whether it has shrunk.
    bool Spare(uint64_t items, uint64_t least) {
      const uint64_t calm_items = calm_items_ += items;
      if (++calm_rounds_ < kMinCalmRounds || calm_items < shrink_threshold_) return false;
      calm_items_ = calm_rounds_ = 0;
      has_shrunk_ = true;
      bytes_ = std::max(bytes_ / kStep, least);
      return true;
    }

   private:
    static constexpr uint64_t kItemsPerExit = 4096;  // A few times what one costs.
    static constexpr uint64_t kFirstShrinkThreshold = 1 << 16;
    static constexpr uint64_t kMinCalmRounds = 16;

    std::atomic<uint64_t> bytes_;
    std::atomic<uint64_t> calm_items_ = 0;
    std::atomic<uint64_t> calm_rounds_ = 0;
    std::atomic<uint64_t> shrink_threshold_ = kFirstShrinkThreshold;  // In items.
    std::atomic<bool> has_shrunk_ = false;
  };

  Size scratch_{kMinScratchBytes};
  Size arena_per_item_{0};
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_MEMORY_SIZES_H_

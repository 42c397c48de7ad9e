#include "runtime/heap/heap_image.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sunda {

// A launch has its image and a copy of that to compare with, and several launches may run at once.
class HeapImage::Spares {
 public:
  static Memory Take() {
    const std::lock_guard lock(mutex_);
    Memory& largest = *std::ranges::max_element(kept_, {}, &Memory::capacity);
    kept_bytes_ -= largest.capacity;
    return std::exchange(largest, {});
  }

  static void Give(Memory memory) {
    constexpr size_t kMaxKeptBytes = size_t{24} << 20;
    if (memory.bytes != nullptr) {
      const std::lock_guard lock(mutex_);
      Memory& smallest = *std::ranges::min_element(kept_, {}, &Memory::capacity);
      const size_t bytes = kept_bytes_ - smallest.capacity + memory.capacity;
      if (kept_bytes_ < bytes && bytes <= kMaxKeptBytes) {
        std::swap(smallest, memory);
        kept_bytes_ = bytes;
      }
    }
    std::free(memory.bytes);
  }

 private:
  static std::mutex mutex_;
  static std::array<Memory, 16> kept_;
  static inline size_t kept_bytes_ = 0;
};

constinit std::mutex HeapImage::Spares::mutex_;
constinit std::array<HeapImage::Memory, 16> HeapImage::Spares::kept_;

HeapImage::~HeapImage() { Spares::Give(memory_); }

absl::StatusOr<uint32_t> HeapImage::Append(uint64_t bytes) {
  constexpr size_t kMinCapacity = 4096;
  if (bytes > room()) {
    return absl::ResourceExhaustedError("the objects that it can reach take 2 GiB or more");
  }
  const auto size = static_cast<uint32_t>((size_ + bytes + 15) / 16 * 16);
  if (memory_.bytes == nullptr) memory_ = Spares::Take();
  if (size > memory_.capacity) {
    const size_t capacity = std::max({size_t{size}, memory_.capacity * 3 / 2, kMinCapacity});
    void* const grown = std::realloc(memory_.bytes, capacity);
    if (grown == nullptr) {
      return absl::ResourceExhaustedError(
          absl::StrCat("there is no memory for a launch heap of ", size, " bytes"));
    }
    memory_ = {static_cast<std::byte*>(grown), capacity};
  }
  return std::exchange(size_, size);
}

}  // namespace sunda

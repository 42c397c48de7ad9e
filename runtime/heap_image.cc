#include "runtime/heap_image.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sunda {

absl::StatusOr<uint32_t> HeapImage::Append(uint64_t bytes) {
  constexpr size_t kMinCapacity = 4096;
  if (bytes > room()) {
    return absl::ResourceExhaustedError("the objects that it can reach take 2 GiB or more");
  }
  const auto size = static_cast<uint32_t>((size_ + bytes + 15) / 16 * 16);
  if (size > capacity_) {
    const size_t capacity = std::max({size_t{size}, capacity_ + capacity_ / 2, kMinCapacity});
    void* const grown = std::realloc(bytes_.get(), capacity);
    if (grown == nullptr) {
      return absl::ResourceExhaustedError(
          absl::StrCat("there is no memory for a launch heap of ", size, " bytes"));
    }
    std::ignore = bytes_.release();
    bytes_.reset(static_cast<std::byte*>(grown));
    capacity_ = capacity;
  }
  return std::exchange(size_, size);
}

}  // namespace sunda

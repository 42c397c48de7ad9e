// The bytes of a launch heap, in the host's memory. They move when the image grows.
//
// Fresh pages can cost more than filling them does, so the process keeps some for reuse.

#ifndef SUNDA_RUNTIME_HEAP_HEAP_IMAGE_H_
#define SUNDA_RUNTIME_HEAP_HEAP_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/status/statusor.h"
#include "graph/types.h"
#include "runtime/support/element_type.h"

namespace sunda {

// The low bytes of a value, as a device stores one of that kind.
inline uint64_t LoadRaw(const std::byte* from, Kind kind) {
  uint64_t raw = 0;
  WithElementType(SizeOf(kind), [&]<typename T>(T bits) {
    std::memcpy(&bits, from, sizeof(T));
    raw = bits;
  });
  return raw;
}

inline void StoreRaw(std::byte* to, Kind kind, uint64_t raw) {
  WithElementType(SizeOf(kind), [&]<typename T>(T) { std::memcpy(to, &raw, sizeof(T)); });
}

class HeapImage {
 public:
  static constexpr uint32_t kMaxBytes = (uint32_t{1} << 31) - 64;

  HeapImage() = default;
  ~HeapImage();
  HeapImage(const HeapImage&) = delete;
  HeapImage& operator=(const HeapImage&) = delete;

  uint32_t size() const { return size_; }
  uint32_t room() const { return kMaxBytes - size_; }
  std::byte* at(uint32_t offset) const { return memory_.bytes + offset; }

  // Returns the offset, a multiple of 16, of that many new bytes. They are not initialized, and
  // cost nothing until they are touched.
  absl::StatusOr<uint32_t> Append(uint64_t bytes);

 private:
  struct Memory {
    std::byte* bytes = nullptr;
    size_t capacity = 0;
  };
  class Spares;

  Memory memory_;
  uint32_t size_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_HEAP_IMAGE_H_

// The memory that a job's kernel may touch: its arrays and its launch heap, each with its bounds.

#ifndef SUNDA_RUNTIME_GRAPH_DEVICE_CHECKED_MEMORY_H_
#define SUNDA_RUNTIME_GRAPH_DEVICE_CHECKED_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "graph/types.h"
#include "runtime/heap/launch_heap.h"

namespace sunda {

class CheckedMemory {
 public:
  // The arrays are pinned, and the image has its final size.
  explicit CheckedMemory(LaunchHeap& heap);

  // Empty if there is no launch heap.
  std::span<std::byte> image() const { return image_; }
  // How many elements of that kind start at `base`. Zero unless the heap or an array starts there.
  uint64_t LengthAt(uint64_t base, Kind kind) const;

 private:
  void Add(const void* base, size_t bytes);

  std::span<std::byte> image_;
  std::unordered_map<uint64_t, size_t> bytes_;  // By address.
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GRAPH_DEVICE_CHECKED_MEMORY_H_

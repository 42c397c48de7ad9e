#include "runtime/graph_device/checked_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "abi/heap_layout.h"

namespace sunda {

CheckedMemory::CheckedMemory(LaunchHeap& heap) {
  for (const PinnedArray& array : heap.arrays()) Add(array.elements, array.bytes());
  const GatheredHeap* const records = heap.records();
  if (records == nullptr) return;
  image_ = {records->image.at(0), records->image.size()};
  Add(image_.data(), image_.size());
  for (const ObjectId id : records->copied) {
    const GatheredHeap::Object& array = records->objects[id];
    Add(&image_[array.elements], static_cast<size_t>(array.length) * SizeOf(array.element()));
  }
}

// Two arrays can start at one address.
void CheckedMemory::Add(const void* base, size_t bytes) {
  size_t& known = bytes_[std::bit_cast<uint64_t>(base)];
  known = std::max(known, bytes);
}

uint64_t CheckedMemory::LengthAt(uint64_t base, Kind kind) const {
  if (const auto found = bytes_.find(base); found != bytes_.end()) {
    return found->second / SizeOf(kind);
  }
  // The elements of an array that the kernel has allocated follow its record.
  const uint64_t offset = base - std::bit_cast<uint64_t>(image_.data());
  if (offset < sizeof(ArrayRecord) || offset > image_.size()) return 0;
  ArrayRecord record;
  std::memcpy(&record, &image_[offset - sizeof(record)], sizeof(record));
  if (record.elements != base || record.length < 0) return 0;
  return std::min<uint64_t>(record.length, (image_.size() - offset) / SizeOf(kind));
}

}  // namespace sunda

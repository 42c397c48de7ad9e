// How the interpreter reaches the elements of arrays that are in a GPU's memory.
//
// A page of elements is fetched when one of them is first used. Only those that were written go
// back, since other launches may be writing the rest. No two arrays in the cache overlap.

#ifndef SUNDA_RUNTIME_GPU_PAGE_CACHE_H_
#define SUNDA_RUNTIME_GPU_PAGE_CACHE_H_

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "runtime/device.h"

namespace sunda {

// An array whose elements are in a device's memory, from its start.
struct ResidentArray {
  size_t bytes() const { return length * element_bytes; }

  std::shared_ptr<DeviceMemory> memory;  // Null if the array is not resident.
  size_t element_bytes = 0;
  size_t length = 0;
};

class PageCache {
 public:
  // The host's copy of an element, valid until the next call.
  std::byte* ElementAt(const ResidentArray& array, size_t index, bool writes);
  // Writes back and forgets all.
  void Flush();

  // The first error of any copy. Once there is one, nothing more is written back.
  absl::Status& status() { return status_; }
  // Adds the bytes that were moved since the last call.
  void TakeCounts(uint64_t& bytes_to_device, uint64_t& bytes_from_device) {
    bytes_to_device += std::exchange(bytes_to_device_, 0);
    bytes_from_device += std::exchange(bytes_from_device_, 0);
  }

 private:
  static constexpr size_t kPageElements = 4096;
  static constexpr size_t kMaxPages = 2048;

  struct Page {
    std::vector<std::byte> elements;
    std::bitset<kPageElements> written;
  };

  struct Cached {
    ResidentArray array;
    std::unordered_map<size_t, Page> pages;  // By their first element.
  };

  Cached& Admit(const ResidentArray& array);
  void WriteBack(const ResidentArray& array, size_t first, const Page& page);

  std::unordered_map<const DeviceMemory*, Cached> arrays_;
  size_t page_count_ = 0;
  absl::Status status_;
  uint64_t bytes_to_device_ = 0;
  uint64_t bytes_from_device_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_PAGE_CACHE_H_

// How the interpreter reaches the elements of buffers that are in a GPU's memory.
//
// A page of elements is fetched when one of them is first used. Only those that were written go
// back, since other launches may be writing the rest. No two buffers in the cache overlap.

#ifndef SUNDA_SUNDA_IMPL_BUFFER_CACHE_H_
#define SUNDA_SUNDA_IMPL_BUFFER_CACHE_H_

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "sunda/impl/buffer_memory.h"

namespace sunda::library {

class BufferCache {
 public:
  // The host's copy of an element, valid until the next call.
  void* ElementAt(const std::shared_ptr<const BufferMemory>& buffer, size_t index, bool writes);

  // Whether every copy since the last Flush has succeeded.
  bool is_sound() const { return status_.ok(); }
  // Whether Flush has nothing to do or to tell.
  bool is_idle() const { return buffers_.empty() && is_sound(); }
  // Writes back and forgets all. Gives the first error of any copy since the last call.
  absl::Status Flush();

 private:
  static constexpr size_t kPageElements = 4096;
  static constexpr size_t kMaxPages = 2048;

  struct Page {
    std::vector<std::byte> elements;
    std::bitset<kPageElements> written;
  };

  struct Cached {
    std::shared_ptr<const BufferMemory> buffer;
    std::unordered_map<size_t, Page> pages;  // By their first element.
  };

  Cached& Admit(const std::shared_ptr<const BufferMemory>& buffer);
  void WriteBack(const BufferMemory& buffer, size_t first, const Page& page);
  void Empty();

  std::unordered_map<const BufferMemory*, Cached> buffers_;
  size_t page_count_ = 0;
  absl::Status status_;
};

}  // namespace sunda::library

#endif  // SUNDA_SUNDA_IMPL_BUFFER_CACHE_H_

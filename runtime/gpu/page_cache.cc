#include "runtime/gpu/page_cache.h"

#include <algorithm>
#include <span>

#include "base/check.h"

namespace sunda {

std::byte* PageCache::ElementAt(const ResidentArray& array, size_t index, bool writes) {
  SUNDA_CHECK(index < array.length);
  const size_t offset = index % kPageElements;
  const size_t first = index - offset;
  if (page_count_ >= kMaxPages && !Admit(array).pages.contains(first)) Flush();
  Page& page = Admit(array).pages[first];
  if (page.elements.empty()) {
    page.elements.resize(std::min(kPageElements, array.length - first) * array.element_bytes);
    status_.Update(array.memory->Read(page.elements, first * array.element_bytes));
    bytes_from_device_ += page.elements.size();
    ++page_count_;
  }
  if (writes) page.written.set(offset);
  return &page.elements[offset * array.element_bytes];
}

void PageCache::Flush() {
  if (arrays_.empty()) return;
  for (const auto& [memory, cached] : arrays_) {
    for (const auto& [first, page] : cached.pages) WriteBack(cached.array, first, page);
  }
  arrays_.clear();
  page_count_ = 0;
}

PageCache::Cached& PageCache::Admit(const ResidentArray& array) {
  const DeviceMemory* const memory = array.memory.get();
  if (const auto found = arrays_.find(memory); found != arrays_.end()) return found->second;
  const bool overlaps = std::ranges::any_of(arrays_, [&](const auto& entry) {
    const uint64_t other = entry.first->address();
    return other < memory->address() + array.bytes() &&
           memory->address() < other + entry.second.array.bytes();
  });
  if (overlaps) Flush();
  return arrays_[memory] = {array};
}

void PageCache::WriteBack(const ResidentArray& array, size_t first, const Page& page) {
  if (page.written.none()) return;
  const size_t size = array.element_bytes;
  for (size_t begin = 0; begin < kPageElements && status_.ok(); ++begin) {
    if (!page.written[begin]) continue;
    size_t end = begin + 1;
    while (end < kPageElements && page.written[end]) ++end;
    const auto run = std::span(page.elements).subspan(begin * size, (end - begin) * size);
    status_ = array.memory->Write(run, (first + begin) * size);
    bytes_to_device_ += run.size();
    begin = end;
  }
}

}  // namespace sunda

#include "sunda/impl/buffer_cache.h"

#include <algorithm>
#include <utility>

namespace sunda::library {

void* BufferCache::ElementAt(const std::shared_ptr<const BufferMemory>& buffer, size_t index,
                             bool writes) {
  const size_t offset = index % kPageElements;
  const size_t first = index - offset;
  if (page_count_ >= kMaxPages && !Admit(buffer).pages.contains(first)) Empty();
  Page& page = Admit(buffer).pages[first];
  if (page.elements.empty()) {
    const size_t count = std::min(kPageElements, buffer->length - first);
    page.elements.resize(count * buffer->element_bytes());
    status_.Update(buffer->Read(first, count, page.elements.data()));
    ++page_count_;
  }
  if (writes) page.written.set(offset);
  return &page.elements[offset * buffer->element_bytes()];
}

absl::Status BufferCache::Flush() {
  if (!buffers_.empty()) Empty();
  return std::exchange(status_, {});
}

BufferCache::Cached& BufferCache::Admit(const std::shared_ptr<const BufferMemory>& buffer) {
  if (const auto found = buffers_.find(buffer.get()); found != buffers_.end()) return found->second;
  const bool overlaps = std::ranges::any_of(buffers_, [&](const auto& entry) {
    const BufferMemory& other = *entry.first;
    return other.address() < buffer->address() + buffer->bytes() &&
           buffer->address() < other.address() + other.bytes();
  });
  if (overlaps) Empty();
  return buffers_[buffer.get()] = {buffer};
}

void BufferCache::WriteBack(const BufferMemory& buffer, size_t first, const Page& page) {
  if (page.written.none()) return;
  for (size_t begin = 0; begin < kPageElements && status_.ok(); ++begin) {
    if (!page.written[begin]) continue;
    size_t end = begin + 1;
    while (end < kPageElements && page.written[end]) ++end;
    status_ =
        buffer.Write(first + begin, end - begin, &page.elements[begin * buffer.element_bytes()]);
    begin = end;
  }
}

void BufferCache::Empty() {
  for (const auto& [buffer, cached] : buffers_) {
    for (const auto& [first, page] : cached.pages) WriteBack(*buffer, first, page);
  }
  buffers_.clear();
  page_count_ = 0;
}

}  // namespace sunda::library

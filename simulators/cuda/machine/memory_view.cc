#include "simulators/cuda/machine/memory_view.h"

#include <algorithm>
#include <bit>

namespace sunda::cuda_sim {

ByteSet::Page& ByteSet::AddPage(uint64_t index) {
  if (index >= pages_.size()) pages_.resize(index + 1);
  pages_[index] = std::make_unique<Page>();
  return *pages_[index];
}

std::optional<uint64_t> ByteSet::FirstSharedWith(const ByteSet& other) const {
  for (uint64_t index = 0; index < std::min(pages_.size(), other.pages_.size()); ++index) {
    if (!pages_[index] || !other.pages_[index]) continue;
    for (uint64_t word = 0; word < pages_[index]->size(); ++word) {
      const uint64_t shared = (*pages_[index])[word] & (*other.pages_[index])[word];
      if (shared != 0) return index * kPageBytes + word * 64 + std::countr_zero(shared);
    }
  }
  return std::nullopt;
}

MemoryView::Window& MemoryView::Open(uint64_t address) {
  Window& window = windows_[DeviceMemory::PartitionOf(address)];
  window.extent = memory_.Near(address);
  return window;
}

std::optional<uint64_t> MemoryView::FindStaleRead(const MemoryView& writer) const {
  for (const auto& [partition, window] : windows_) {
    const auto theirs = writer.windows_.find(partition);
    if (theirs == writer.windows_.end()) continue;
    if (const auto offset = window.read_noncoherently.FirstSharedWith(theirs->second.written)) {
      return window.extent.address + *offset;
    }
  }
  return std::nullopt;
}

}  // namespace sunda::cuda_sim

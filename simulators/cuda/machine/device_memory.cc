#include "simulators/cuda/machine/device_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace sunda::cuda_sim {
namespace {

constexpr uint64_t kFirstAddress = uint64_t{1} << 62;

// Aligned to the 256 bytes that the driver promises and no more, and just below a multiple of 2^32,
// so that address arithmetic done in 32 bits loses a carry at once.
constexpr uint64_t kOffsetInPartition = (uint64_t{1} << 36) - 256;

void CopyScrambled(const void* from, void* to, uint64_t size) {
  const auto* bytes = static_cast<const uint8_t*>(from);
  std::transform(bytes, bytes + size, static_cast<uint8_t*>(to), Scramble<uint8_t>);
}

// Page faults would take most of the time of a large write. Only such writes get huge pages, so
// that memory touched here and there stays cheap.
void PrepareToWrite(uint8_t* bytes, uint64_t size) {
  constexpr size_t kHugePage = 2 << 20;
  void* first = bytes;
  if (std::align(kHugePage, kHugePage, first, size) != nullptr) {
    madvise(first, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace

DeviceMemory::Allocation DeviceMemory::Allocate(uint64_t size) {
  if (size > free_bytes()) return nullptr;
  void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return nullptr;
  used_bytes_ += size;
  while (true) {
    const uint64_t address =
        kFirstAddress + (serial_++ << kPartitionBits) % kFirstAddress + kOffsetInPartition;
    const auto [entry, vacant] = partitions_.try_emplace(
        PartitionOf(address), Extent{address, size, static_cast<uint8_t*>(bytes)});
    if (vacant) return Allocation(&entry->second, Deleter{this});
  }
}

void DeviceMemory::Free(Extent extent) {
  munmap(extent.bytes, extent.size);
  used_bytes_ -= extent.size;
  partitions_.erase(PartitionOf(extent.address));
}

Extent DeviceMemory::Near(uint64_t address) const {
  const auto entry = partitions_.find(PartitionOf(address));
  return entry == partitions_.end() ? Extent{} : entry->second;
}

uint8_t* DeviceMemory::Resolve(uint64_t address, uint64_t size) const {
  const Extent extent = Near(address);
  return extent.Contains(address, size) ? extent.At(address) : nullptr;
}

bool DeviceMemory::Write(uint64_t address, const void* from, uint64_t size) const {
  uint8_t* bytes = Resolve(address, size);
  if (bytes == nullptr) return false;
  PrepareToWrite(bytes, size);
  CopyScrambled(from, bytes, size);
  return true;
}

bool DeviceMemory::Read(uint64_t address, void* to, uint64_t size) const {
  const uint8_t* bytes = Resolve(address, size);
  if (bytes != nullptr) CopyScrambled(bytes, to, size);
  return bytes != nullptr;
}

bool DeviceMemory::Fill(uint64_t address, uint32_t pattern, uint64_t size) const {
  uint8_t* bytes = Resolve(address, size);
  if (bytes == nullptr) return false;
  PrepareToWrite(bytes, size);
  const uint32_t stored = Scramble(pattern);
  const uint64_t whole = size - size % sizeof stored;
  for (uint64_t i = 0; i < whole; i += sizeof stored) {
    std::memcpy(bytes + i, &stored, sizeof stored);
  }
  std::memcpy(bytes + whole, &stored, size - whole);
  return true;
}

}  // namespace sunda::cuda_sim

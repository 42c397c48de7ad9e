// Global memory as one worker of a launch sees it: a fast map from address to allocation, and a
// record of the bytes that it wrote or read through ld.global.nc.
//
// The non-coherent cache may serve stale data, so a launch must not do both to one byte. Each
// worker keeps its own record, and they are compared when the launch ends.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_MEMORY_VIEW_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_MEMORY_VIEW_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "simulators/cuda/machine/device_memory.h"

namespace sunda::cuda_sim {

// A sparse set of offsets into an allocation.
class ByteSet {
 public:
  // `size` is a power of two that divides `offset`.
  void Insert(uint64_t offset, uint32_t size) {
    const uint64_t index = offset / kPageBytes;
    Page& page = index < pages_.size() && pages_[index] ? *pages_[index] : AddPage(index);
    page[offset % kPageBytes / 64] |= ((uint64_t{1} << size) - 1) << (offset % 64);
  }

  std::optional<uint64_t> FirstSharedWith(const ByteSet& other) const;

 private:
  static constexpr uint64_t kPageBytes = 1 << 15;
  using Page = std::array<uint64_t, kPageBytes / 64>;

  Page& AddPage(uint64_t index);

  std::vector<std::unique_ptr<Page>> pages_;
};

class MemoryView {
 public:
  struct Window {
    Extent extent;
    ByteSet written;
    ByteSet read_noncoherently;
  };

  explicit MemoryView(const DeviceMemory& memory) : memory_(memory) {}

  // The allocation in the partition of `address`, which need not contain it.
  Window& Near(uint64_t address) {
    const uint64_t partition = DeviceMemory::PartitionOf(address);
    Window*& recent = recent_[partition % recent_.size()];
    if (recent == nullptr || DeviceMemory::PartitionOf(recent->extent.address) != partition) {
      recent = &Open(address);
    }
    return *recent;
  }

  // An address that this worker read non-coherently and `writer` wrote.
  std::optional<uint64_t> FindStaleRead(const MemoryView& writer) const;

 private:
  Window& Open(uint64_t address);

  const DeviceMemory& memory_;
  std::unordered_map<uint64_t, Window> windows_;  // By partition.
  std::array<Window*, 64> recent_{};
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_MEMORY_VIEW_H_

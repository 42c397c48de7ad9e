// The device's global memory.
//
// Each allocation sits alone in a 128 GiB partition of a range that is not canonical on x86-64. So
// the host faults if it dereferences a device address, no scaled 32-bit index reaches from one
// allocation into another, and a freed address stays illegal.
//
// Bytes are stored XORed with a pattern. Fresh memory therefore reads as that pattern, while it is
// really zero pages that cost nothing until they are touched.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_DEVICE_MEMORY_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_DEVICE_MEMORY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>

namespace sunda::cuda_sim {

// Converts between an integer and its stored form, in either direction.
template <typename T>
constexpr T Scramble(T value) {
  return static_cast<T>(value ^ static_cast<T>(0xCDCDCDCDCDCDCDCD));
}

// A range of device addresses and the scrambled bytes behind it.
struct Extent {
  uint64_t address = 0;
  uint64_t size = 0;
  uint8_t* bytes = nullptr;

  bool Contains(uint64_t first, uint64_t count) const {
    return first - address < size && count <= size - (first - address);
  }
  uint8_t* At(uint64_t device_address) const { return bytes + (device_address - address); }
};

class DeviceMemory {
 public:
  struct Deleter {
    DeviceMemory* memory;
    void operator()(const Extent* extent) const { memory->Free(*extent); }
  };
  using Allocation = std::unique_ptr<const Extent, Deleter>;

  static constexpr uint64_t PartitionOf(uint64_t address) { return address >> kPartitionBits; }

  // Null when the device or the host is out of memory.
  Allocation Allocate(uint64_t size);
  uint64_t used_bytes() const { return used_bytes_; }
  uint64_t free_bytes() const { return total_bytes_ - std::min(total_bytes_, used_bytes_); }
  uint64_t total_bytes() const { return total_bytes_; }
  void set_total_bytes(uint64_t bytes) { total_bytes_ = bytes; }

  // The allocation in the partition of `address`, which need not contain it; empty if there is
  // none.
  Extent Near(uint64_t address) const;

  // These do nothing and return false unless the range lies within one allocation.
  bool Write(uint64_t address, const void* from, uint64_t size) const;
  bool Read(uint64_t address, void* to, uint64_t size) const;
  bool Fill(uint64_t address, uint32_t pattern, uint64_t size) const;

 private:
  static constexpr int kPartitionBits = 37;

  void Free(Extent extent);
  uint8_t* Resolve(uint64_t address, uint64_t size) const;

  std::unordered_map<uint64_t, Extent> partitions_;
  uint64_t serial_ = 0;
  uint64_t used_bytes_ = 0;
  uint64_t total_bytes_ = 0;
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_DEVICE_MEMORY_H_

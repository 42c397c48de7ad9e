// The state that instructions act on: 32 threads, which execute each instruction together.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_WARP_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_WARP_H_

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "simulators/cuda/driver_api.h"
#include "simulators/cuda/machine/device_limits.h"
#include "simulators/cuda/machine/memory_view.h"
#include "simulators/cuda/machine/module.h"

namespace sunda::cuda_sim {

// One register across the warp. A write extends its value to 64 bits as the instruction's type
// says, and a read truncates: that is PTX's rule for operands wider than their instruction.
using Lanes = std::array<uint64_t, kWarpSize>;

inline constexpr Mask kAllLanes = ~Mask{0};

// Where local memory appears among generic addresses.
inline constexpr uint64_t kLocalWindow = uint64_t{1} << 61;

struct Fault {
  CUresult result = CUDA_SUCCESS;
  std::string message;
  int lane = 0;
};

struct Warp {
  Lanes* registers = nullptr;  // Of the running function, by slot.
  Mask carry = 0;
  std::array<std::vector<uint8_t>, kWarpSize> local;  // Scrambled, like global memory.
  uint64_t local_bytes = 0;                           // How much of it belongs to live frames.
  const uint8_t* parameters = nullptr;
  MemoryView global;
  bool records_writes = false;  // Needless if nothing reads non-coherently.
  Fault fault;

  bool Fail(CUresult result, int lane, std::string message) {
    fault = {result, std::move(message), lane};
    return false;
  }
};

template <typename T>
constexpr T FromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
constexpr uint64_t ToBits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

// The full warp has a loop of its own, which the C++ compiler vectorizes.
template <typename Body>
void ForEachLane(Mask mask, Body body) {
  if (mask == kAllLanes) {
    for (int lane = 0; lane < kWarpSize; ++lane) body(lane);
  } else {
    for (; mask != 0; mask &= mask - 1) body(std::countr_zero(mask));
  }
}

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_WARP_H_

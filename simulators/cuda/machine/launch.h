// Runs a grid to completion, its blocks spread over host threads. Blocks start from the last, since
// CUDA promises no order and rising order would hide a client that relies on one.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_LAUNCH_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_LAUNCH_H_

#include <cstdint>
#include <vector>

#include "simulators/cuda/machine/device_limits.h"
#include "simulators/cuda/machine/device_memory.h"
#include "simulators/cuda/machine/module.h"
#include "simulators/cuda/machine/warp.h"

namespace sunda::cuda_sim {

struct Launch {
  const Function* kernel = nullptr;
  Dim3 grid{};
  Dim3 block{};
  std::vector<uint8_t> parameters;
};

constexpr uint64_t Volume(const Dim3& size) { return uint64_t{size[0]} * size[1] * size[2]; }

// The result is CUDA_SUCCESS if nothing faulted.
Fault Run(const Launch& launch, const DeviceMemory& memory);

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_LAUNCH_H_

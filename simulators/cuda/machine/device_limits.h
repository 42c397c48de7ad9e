// The figures of the simulated device: an sm_90 GPU under a CUDA 13.0 driver.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_DEVICE_LIMITS_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_DEVICE_LIMITS_H_

#include <array>
#include <cstdint>

namespace sunda::cuda_sim {

using Dim3 = std::array<uint32_t, 3>;

inline constexpr int kDriverVersion = 13000;
inline constexpr int kNewestPtxVersion = 90;  // 10 * major + minor.
inline constexpr int kComputeCapability = 90;

inline constexpr uint64_t kMemoryBytes = uint64_t{16} << 30;
inline constexpr int kWarpSize = 32;
inline constexpr int kMultiprocessors = 4;
inline constexpr int kThreadsPerMultiprocessor = 2048;
inline constexpr int kMaxThreadsPerBlock = 1024;
inline constexpr Dim3 kMaxBlock = {1024, 1024, 64};
inline constexpr Dim3 kMaxGrid = {0x7fffffff, 65535, 65535};

inline constexpr uint32_t kMaxParameterBytes = 4096;
inline constexpr uint32_t kMaxLocalBytes = 512 << 10;  // Per thread, over all its frames.
inline constexpr uint32_t kMaxCallDepth = 256;

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_DEVICE_LIMITS_H_

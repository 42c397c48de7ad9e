// The part of the CUDA Driver API that Sunda uses, declared here so that building needs no toolkit.
// A test compares it with cuda.h where that exists.

#ifndef SUNDA_RUNTIME_CUDA_DRIVER_H_
#define SUNDA_RUNTIME_CUDA_DRIVER_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace sunda::cuda {

using Result = int;
using Ordinal = int;
using Handle = void*;  // Of a context, module, function or stream.
using Address = uint64_t;

// Each row has our name, then NVIDIA's.
#define SUNDA_CUDA_CONSTANTS(X)                                         \
  X(kSuccess, CUDA_SUCCESS, 0)                                          \
  X(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                          \
  X(kMaxBlockZ, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                 \
  X(kMaxGridX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                   \
  X(kMaxGridY, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                   \
  X(kMaxGridZ, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                   \
  X(kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(kJitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                           \
  X(kJitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)           \
  X(kLaunchEnd, CU_LAUNCH_PARAM_END_AS_INT, 0)                          \
  X(kLaunchBuffer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)            \
  X(kLaunchBufferBytes, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)

#define SUNDA_CUDA_FUNCTIONS(X)                                                            \
  X(init, cuInit, (unsigned flags))                                                        \
  X(get_error_name, cuGetErrorName, (Result, const char**))                                \
  X(get_error_string, cuGetErrorString, (Result, const char**))                            \
  X(get_device_count, cuDeviceGetCount, (int*))                                            \
  X(get_device, cuDeviceGet, (Ordinal*, int index))                                        \
  X(get_device_name, cuDeviceGetName, (char*, int size, Ordinal))                          \
  X(get_attribute, cuDeviceGetAttribute, (int*, int attribute, Ordinal))                   \
  X(get_total_memory, cuDeviceTotalMem_v2, (size_t*, Ordinal))                             \
  X(retain_context, cuDevicePrimaryCtxRetain, (Handle*, Ordinal))                          \
  X(release_context, cuDevicePrimaryCtxRelease_v2, (Ordinal))                              \
  X(push_context, cuCtxPushCurrent_v2, (Handle))                                           \
  X(pop_context, cuCtxPopCurrent_v2, (Handle*))                                            \
  X(synchronize, cuCtxSynchronize, ())                                                     \
  X(synchronize_stream, cuStreamSynchronize, (Handle))                                     \
  X(allocate, cuMemAlloc_v2, (Address*, size_t))                                           \
  X(free, cuMemFree_v2, (Address))                                                         \
  X(copy_to_device, cuMemcpyHtoD_v2, (Address, const void*, size_t))                       \
  X(copy_to_host, cuMemcpyDtoH_v2, (void*, Address, size_t))                               \
  X(fill, cuMemsetD8_v2, (Address, unsigned char, size_t))                                 \
  X(load_module, cuModuleLoadDataEx,                                                       \
    (Handle*, const void* image, unsigned count, int* options, void** values))             \
  X(get_function, cuModuleGetFunction, (Handle*, Handle module, const char* name))         \
  X(unload_module, cuModuleUnload, (Handle))                                               \
  X(best_block_size, cuOccupancyMaxPotentialBlockSize,                                     \
    (int* grid, int* block, Handle function, size_t (*)(int), size_t shared, int limit))   \
  X(launch, cuLaunchKernel,                                                                \
    (Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, \
     unsigned block_y, unsigned block_z, unsigned shared, Handle stream, void**, void** extra))

#define SUNDA_CUDA_CONSTANT(name, nvidia_name, value) inline constexpr int name = (value);
SUNDA_CUDA_CONSTANTS(SUNDA_CUDA_CONSTANT)
#undef SUNDA_CUDA_CONSTANT

inline constexpr uintptr_t kPerThreadStream = 2;  // CU_STREAM_PER_THREAD

struct Driver {
  static absl::StatusOr<Driver> Load(const std::string& library);

  // An error says that `action` failed, and why. Out of memory is kResourceExhausted.
  absl::Status Check(Result result, const char* action) const;

  // NOLINTNEXTLINE(bugprone-macro-parentheses): they would not be a declaration.
#define SUNDA_CUDA_MEMBER(name, symbol, parameters) Result(*name) parameters = nullptr;
  SUNDA_CUDA_FUNCTIONS(SUNDA_CUDA_MEMBER)
#undef SUNDA_CUDA_MEMBER
};

}  // namespace sunda::cuda

#endif  // SUNDA_RUNTIME_CUDA_DRIVER_H_

// A GPU's memory that outlasts launches: Sunda's own, or another library's.

#ifndef SUNDA_RUNTIME_CUDA_MEMORY_H_
#define SUNDA_RUNTIME_CUDA_MEMORY_H_

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "runtime/cuda/context.h"
#include "runtime/device.h"

namespace sunda::cuda {

// As Device::Allocate and Device::Borrow.
absl::StatusOr<std::unique_ptr<DeviceMemory>> AllocateMemory(Context& context, size_t bytes);
std::unique_ptr<DeviceMemory> BorrowMemory(Context& context, Buffer buffer, Handle stream);

}  // namespace sunda::cuda

#endif  // SUNDA_RUNTIME_CUDA_MEMORY_H_

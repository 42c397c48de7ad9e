// An NVIDIA GPU, through the CUDA Driver API.

#ifndef SUNDA_RUNTIME_CUDA_CUDA_DEVICE_H_
#define SUNDA_RUNTIME_CUDA_CUDA_DEVICE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "runtime/cuda/driver.h"
#include "runtime/device.h"

namespace sunda {

// Opens the first suitable GPU of the driver in `library`, as the device `name`.
absl::StatusOr<std::shared_ptr<Device>> OpenCudaDevice(std::string name,
                                                       const std::string& library);
// The same with a driver that is loaded already, whose functions the caller may have wrapped.
absl::StatusOr<std::shared_ptr<Device>> OpenCudaDevice(std::string name,
                                                       const cuda::Driver& driver);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CUDA_CUDA_DEVICE_H_

// The host's processors as a device. Arrays are used in place.

#ifndef SUNDA_RUNTIME_CPU_CPU_DEVICE_H_
#define SUNDA_RUNTIME_CPU_CPU_DEVICE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "runtime/device.h"

namespace sunda {

// The processors in the calling thread's affinity mask, or fewer if the process has a quota.
int AvailableCpuCount();

// `threads` is at least 1, and counts the caller of a launch.
// With `only_avx2` it is "cpu-avx2"; otherwise it is "cpu", and takes the best that there is.
absl::StatusOr<std::shared_ptr<Device>> OpenCpuDevice(int threads, bool only_avx2 = false);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_CPU_DEVICE_H_

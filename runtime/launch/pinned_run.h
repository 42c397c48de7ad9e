// Runs a job on a kernel, with the job's arrays pinned for as long as the device needs them.

#ifndef SUNDA_RUNTIME_LAUNCH_PINNED_RUN_H_
#define SUNDA_RUNTIME_LAUNCH_PINNED_RUN_H_

#include <chrono>

#include "absl/status/status.h"
#include "runtime/device.h"
#include "runtime/host.h"
#include "runtime/launch/job.h"

namespace sunda {

// As Kernel::Run. `max_pin_time` is as in LaunchOptions.
absl::Status RunPinned(Kernel& kernel, Job& job, Host& host, std::chrono::nanoseconds max_pin_time);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_PINNED_RUN_H_

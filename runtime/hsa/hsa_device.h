// The devices "hsa" and "hsa-sim": one client of the HSA Runtime API, over AMD's library or the
// simulator. An agent of the full profile sees all of the host's memory, so arrays that may stay
// pinned are not copied.

#ifndef SUNDA_RUNTIME_HSA_HSA_DEVICE_H_
#define SUNDA_RUNTIME_HSA_HSA_DEVICE_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/device.h"

namespace sunda::hsa {

// What Open gives. It can also load several kernels with one run of the assembler and the
// finalizer.
class ModuleLoader : public Device {
 public:
  // `entries` are names of the module's kernels, without their "&".
  virtual absl::StatusOr<std::vector<std::unique_ptr<Kernel>>> LoadModule(
      const std::string& hsail, std::span<const std::string> entries) = 0;
};

// A failure is kUnavailable, and says what is missing: the library, the driver, an agent with a
// finalizer, or a tool and the package that has it.
absl::StatusOr<std::shared_ptr<Device>> Open(std::string_view name, const std::string& library);

// The same, for a library that finalizes with gccbrig.
absl::StatusOr<std::shared_ptr<Device>> OpenSimulator(std::string_view name,
                                                      const std::string& library);

}  // namespace sunda::hsa

#endif  // SUNDA_RUNTIME_HSA_HSA_DEVICE_H_

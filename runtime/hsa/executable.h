// HSAIL text to kernels that an agent can run: HSAILasm makes BRIG, the finalizer makes a code
// object of that, and an executable holds it.

#ifndef SUNDA_RUNTIME_HSA_EXECUTABLE_H_
#define SUNDA_RUNTIME_HSA_EXECUTABLE_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/hsa/agent.h"
#include "runtime/hsa/api.h"

namespace sunda::hsa {

// What a dispatch packet says about its kernel.
struct KernelObject {
  uint64_t handle = 0;
  uint32_t kernarg_bytes = 0;
  uint32_t group_bytes = 0;
  uint32_t private_bytes = 0;
};

class Executable {
 public:
  explicit Executable(const Api& api)
      : api_(api), code_(api.hsa_code_object_destroy), executable_(api.hsa_executable_destroy) {}

  // `assembler` is the path of HSAILasm.
  absl::Status Build(const Agent& agent, const std::string& assembler, const std::string& hsail);
  // `entry` is the kernel's name without its "&".
  absl::StatusOr<KernelObject> FindKernel(const Agent& agent, const std::string& entry) const;

 private:
  absl::Status Finalize(const Agent& agent, const std::string& brig);

  const Api& api_;
  Owned<hsa_code_object_t> code_;  // Must outlive the executable.
  Owned<hsa_executable_t> executable_;
};

}  // namespace sunda::hsa

#endif  // SUNDA_RUNTIME_HSA_EXECUTABLE_H_

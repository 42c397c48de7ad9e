// Finds an HSA agent that can run Sunda's HSAIL.

#ifndef SUNDA_RUNTIME_HSA_AGENT_H_
#define SUNDA_RUNTIME_HSA_AGENT_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "runtime/hsa/api.h"

namespace sunda::hsa {

struct Agent {
  hsa_agent_t handle;
  std::string name;
  hsa_isa_t isa;
  hsa_region_t kernarg_region;
  uint32_t min_queue_size;
  uint16_t max_workgroup_dims[3];
  uint32_t max_workgroup_size;
  hsa_dim3_t max_grid_dims;
  uint32_t max_grid_size;
};

// The first agent that runs kernels, has a finalizer, and shares all memory with the host. If there
// is none, the error says what each lacks.
absl::StatusOr<Agent> FindAgent(const Api& api);

}  // namespace sunda::hsa

#endif  // SUNDA_RUNTIME_HSA_AGENT_H_

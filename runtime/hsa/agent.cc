#include "runtime/hsa/agent.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"

namespace sunda::hsa {
namespace {

template <typename Handle>
hsa_status_t Collect(Handle handle, void* handles) {
  static_cast<std::vector<Handle>*>(handles)->push_back(handle);
  return HSA_STATUS_SUCCESS;
}

// Only a global region has flags, and only one that allows allocation has an alignment.
absl::StatusOr<bool> CanHoldKernargs(const Api& api, hsa_region_t region) {
  constexpr size_t kKernargAlignment = 16;  // Of a kernel with no wider argument.
  const auto get = [&](hsa_region_info_t attribute, void* value) {
    return SUNDA_HSA_CALL(api, hsa_region_get_info, region, attribute, value);
  };
  hsa_region_segment_t segment{};
  SUNDA_RETURN_IF_ERROR(get(HSA_REGION_INFO_SEGMENT, &segment));
  if (segment != HSA_REGION_SEGMENT_GLOBAL) return false;
  uint32_t flags = 0;
  SUNDA_RETURN_IF_ERROR(get(HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
  bool may_allocate = false;
  SUNDA_RETURN_IF_ERROR(get(HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED, &may_allocate));
  if ((flags & HSA_REGION_GLOBAL_FLAG_KERNARG) == 0 || !may_allocate) return false;
  size_t alignment = 0;
  SUNDA_RETURN_IF_ERROR(get(HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT, &alignment));
  return alignment >= kKernargAlignment;
}

absl::Status FindKernargRegion(const Api& api, Agent& agent) {
  std::vector<hsa_region_t> regions;
  SUNDA_RETURN_IF_ERROR(
      SUNDA_HSA_CALL(api, hsa_agent_iterate_regions, agent.handle, Collect, &regions));
  for (const hsa_region_t region : regions) {
    SUNDA_ASSIGN_OR_RETURN(const bool is_fit, CanHoldKernargs(api, region));
    if (!is_fit) continue;
    agent.kernarg_region = region;
    return absl::OkStatus();
  }
  return absl::UnavailableError(agent.name + " has no kernarg region");
}

absl::StatusOr<Agent> Examine(const Api& api, hsa_agent_t handle) {
  const auto get = [&](hsa_agent_info_t attribute, void* value) {
    return SUNDA_HSA_CALL(api, hsa_agent_get_info, handle, attribute, value);
  };
  char name[64 + 1] = {};
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_NAME, name));
  Agent agent = {.handle = handle, .name = name};

  bool has_finalizer = false;
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CALL(api, hsa_agent_extension_supported, HSA_EXTENSION_FINALIZER,
                                       handle, 1, 0, &has_finalizer));
  if (!has_finalizer) {
    return absl::UnavailableError(agent.name + " has no HSAIL finalizer (today's ROCm has none)");
  }
  hsa_profile_t profile{};
  hsa_machine_model_t model{};
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_PROFILE, &profile));
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_MACHINE_MODEL, &model));
  if (profile != HSA_PROFILE_FULL || model != HSA_MACHINE_MODEL_LARGE) {
    return absl::UnavailableError(agent.name + " lacks the full profile or the large model");
  }

  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_ISA, &agent.isa));
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_QUEUE_MIN_SIZE, &agent.min_queue_size));
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, agent.max_workgroup_dims));
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &agent.max_workgroup_size));
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_GRID_MAX_DIM, &agent.max_grid_dims));
  SUNDA_RETURN_IF_ERROR(get(HSA_AGENT_INFO_GRID_MAX_SIZE, &agent.max_grid_size));
  SUNDA_RETURN_IF_ERROR(FindKernargRegion(api, agent));
  return agent;
}

}  // namespace

absl::StatusOr<Agent> FindAgent(const Api& api) {
  std::vector<hsa_agent_t> handles;
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CALL(api, hsa_iterate_agents, Collect, &handles));
  std::vector<std::string> reasons;
  for (const hsa_agent_t handle : handles) {
    static_assert(sizeof(hsa_agent_feature_t) == sizeof(uint32_t));
    uint32_t features = 0;
    SUNDA_RETURN_IF_ERROR(
        SUNDA_HSA_CALL(api, hsa_agent_get_info, handle, HSA_AGENT_INFO_FEATURE, &features));
    if ((features & HSA_AGENT_FEATURE_KERNEL_DISPATCH) == 0) continue;
    absl::StatusOr<Agent> agent = Examine(api, handle);
    if (agent.ok()) return agent;
    reasons.emplace_back(agent.status().message());
  }
  return absl::UnavailableError(reasons.empty() ? "no HSA agent runs kernels"
                                                : absl::StrJoin(reasons, "; "));
}

}  // namespace sunda::hsa

// Starting and stopping, the agent, and its memory.

#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <thread>
#include <utility>

#include "base/external_tool.h"
#include "simulators/hsa/runtime.h"

namespace sunda::hsa_sim {
namespace {

constexpr size_t kMaxAllocation = size_t{1} << 30;
constexpr uint64_t kRegions[] = {kGroupRegion, kClosedRegion, kKernargRegion};

bool IsRegion(hsa_region_t region) { return std::ranges::count(kRegions, region.handle) != 0; }

size_t AllocatedBytes(const Runtime& runtime) {
  size_t sum = 0;
  for (const auto& [start, bytes] : runtime.allocations) sum += bytes.size();
  return sum;
}

hsa_status_t CheckAgent(hsa_agent_t agent, const char* function = __builtin_FUNCTION()) {
  return WithRuntime(
      [&](Runtime&) {
        return agent.handle == kAgent ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
      },
      function);
}

bool IsFinalizer(uint16_t extension, uint16_t major, uint16_t minor) {
  return extension == HSA_EXTENSION_FINALIZER && major == 1 && minor == 0;
}

const char* Describe(int status) {
  switch (status) {
    case HSA_STATUS_SUCCESS: return "success";
    case HSA_STATUS_ERROR_INVALID_PACKET_FORMAT: return "invalid packet";
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES: return "out of resources";
    case HSA_STATUS_ERROR_EXCEPTION: return "a kernel raised an exception";
    case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME: return "no such symbol";
    case HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED: return "finalization failed";
    default: return "the simulator refused the call";
  }
}

}  // namespace

extern "C" {

void sunda_hsa_sim_inspect(SundaHsaSimUsage* usage) {
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  *usage = runtime.usage;
  usage->objects = runtime.CountObjects();
  usage->failed_function = runtime.faults.failed_function();
}

hsa_status_t hsa_init() {
  if (const hsa_status_t failure = PlannedFailure(__func__)) return failure;
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  if (runtime.usage.references == 0) std::this_thread::sleep_for(runtime.faults.start_delay());
  ++runtime.usage.references;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  decltype(Runtime::queues) queues;  // Their threads are joined after the lock is released.
  return Release([&](Runtime& runtime) {
    if (--runtime.usage.references > 0) return HSA_STATUS_SUCCESS;
    runtime.usage.abandoned += runtime.CountObjects();
    queues.swap(runtime.queues);
    runtime.allocations.clear();
    runtime.signals.clear();
    runtime.programs.clear();
    runtime.code_objects.clear();
    runtime.executables.clear();
    runtime.kernels.clear();
    runtime.changed.notify_all();
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  if (runtime.usage.references > 0) {
    return Answer(static_cast<void*>(status_string), Describe(status));
  }
  runtime.Complain("hsa_status_string, while the runtime is not initialized");
  return HSA_STATUS_ERROR_NOT_INITIALIZED;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  if (const hsa_status_t status = CheckAgent({kAgent})) return status;
  return callback == nullptr ? HSA_STATUS_ERROR_INVALID_ARGUMENT : callback({kAgent}, data);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
  if (const hsa_status_t status = CheckAgent(agent)) return status;
  switch (attribute) {
    case HSA_AGENT_INFO_NAME: return Answer(value, std::array<char, 64>{"HSA simulator"});
    case HSA_AGENT_INFO_FEATURE: return Answer(value, HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_MACHINE_MODEL: return Answer(value, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_PROFILE: return Answer(value, HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_ISA: return Answer(value, hsa_isa_t{kIsa});
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return Answer(value, kMaxWorkgroupSize);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return Answer(
          value, std::array<uint16_t, 3>{kMaxWorkgroupSize, kMaxWorkgroupSize, kMaxWorkgroupSize});
    case HSA_AGENT_INFO_GRID_MAX_DIM:
      return Answer(value, hsa_dim3_t{kMaxGridSize, kMaxGridSize, kMaxGridSize});
    case HSA_AGENT_INFO_GRID_MAX_SIZE: return Answer(value, kMaxGridSize);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return Answer(value, kMinQueueSize);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return Answer(value, kMaxQueueSize);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent,
                                           uint16_t version_major, uint16_t version_minor,
                                           bool* result) {
  if (const hsa_status_t status = CheckAgent(agent)) return status;
  return Answer(result,
                IsFinalizer(extension, version_major, version_minor) && FindTool(kFinalizerTool));
}

hsa_status_t hsa_system_get_extension_table(uint16_t extension, uint16_t version_major,
                                            uint16_t version_minor, void* table) {
  return WithRuntime([&](Runtime&) {
    if (!IsFinalizer(extension, version_major, version_minor)) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return Answer(table, hsa_ext_finalizer_1_00_pfn_t{
                             .hsa_ext_program_create = hsa_ext_program_create,
                             .hsa_ext_program_destroy = hsa_ext_program_destroy,
                             .hsa_ext_program_add_module = hsa_ext_program_add_module,
                             .hsa_ext_program_finalize = hsa_ext_program_finalize,
                         });
  });
}

hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent,
                                       hsa_status_t (*callback)(hsa_region_t, void*), void* data) {
  if (const hsa_status_t status = CheckAgent(agent)) return status;
  if (callback == nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  for (const uint64_t region : kRegions) {
    if (const hsa_status_t status = callback({region}, data)) return status;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void* value) {
  return WithRuntime([&](Runtime&) {
    if (!IsRegion(region)) return HSA_STATUS_ERROR_INVALID_REGION;
    switch (attribute) {
      case HSA_REGION_INFO_SEGMENT:
        return Answer(value, region.handle == kGroupRegion ? HSA_REGION_SEGMENT_GROUP
                                                           : HSA_REGION_SEGMENT_GLOBAL);
      case HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED:
        return Answer(value, region.handle == kKernargRegion);
      case HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT:
        return Answer<size_t>(value, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
      case HSA_REGION_INFO_GLOBAL_FLAGS:
        return Answer<uint32_t>(
            value, HSA_REGION_GLOBAL_FLAG_KERNARG | HSA_REGION_GLOBAL_FLAG_FINE_GRAINED);
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void** ptr) {
  Spoil(ptr);
  return WithRuntime([&](Runtime& runtime) {
    if (!IsRegion(region)) return HSA_STATUS_ERROR_INVALID_REGION;
    if (size == 0 || ptr == nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (region.handle != kKernargRegion || size > kMaxAllocation) {
      return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    }
    if (std::cmp_greater(AllocatedBytes(runtime) + size, runtime.faults.memory_bytes())) {
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    std::vector bytes(size, std::byte{0xCD});  // Fresh memory is not zero.
    std::byte* start = bytes.data();
    runtime.allocations[start] = std::move(bytes);
    *ptr = start;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_memory_free(void* ptr) {
  return Release([&](Runtime& runtime) {
    const bool freed = ptr == nullptr || runtime.allocations.erase(static_cast<std::byte*>(ptr));
    return freed ? HSA_STATUS_SUCCESS : runtime.NotLive(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  });
}

}  // extern "C"

}  // namespace sunda::hsa_sim

#include "simulators/cuda/driver/driver.h"

#include <algorithm>
#include <utility>

#include "simulators/cuda/inspect.h"
#include "simulators/cuda/machine/device_limits.h"

namespace sunda::cuda_sim {

Driver& Driver::Get() {
  // Never destroyed: a client may still release its resources while the process exits.
  static Driver& driver = *new Driver;
  return driver;
}

void Driver::Follow(FaultPlan plan) {
  faults = std::move(plan);
  loss = CUDA_SUCCESS;
  memory.set_total_bytes(std::min<uint64_t>(kMemoryBytes, faults.memory_bytes()));
}

// A copy gets half way. A release is made: cuda.h gives a live context no reason to refuse one, so
// what it returns is the news of something earlier.
bool RunsThoughItFails(std::string_view function) {
  constexpr std::string_view kFunctions[] = {
      "cuMemcpyHtoD_v2",    "cuMemcpyDtoH_v2",    "cuMemcpyDtoD_v2",
      "cuMemFree_v2",       "cuModuleUnload",     "cuEventDestroy_v2",
      "cuStreamDestroy_v2", "cuCtxPopCurrent_v2", "cuDevicePrimaryCtxRelease_v2",
  };
  return std::ranges::count(kFunctions, function) != 0;
}

void NoteFailure(Driver& driver, std::string_view function, CUresult error) {
  driver.loss = CUresult{driver.faults.loss()};
  // Each error that cuda.h lists for it means that the context is gone.
  if (function == "cuCtxPushCurrent_v2" && driver.retains > 0) driver.context.fault = error;
}

extern "C" bool sunda_cuda_sim_plan_faults(const char* plan) {
  std::optional<FaultPlan> parsed = FaultPlan::Parse(plan);
  if (!parsed) return false;
  Driver& driver = Driver::Get();
  const std::lock_guard lock(driver.mutex);
  driver.Follow(*std::move(parsed));
  return true;
}

}  // namespace sunda::cuda_sim

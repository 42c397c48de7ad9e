#include "simulators/hsa/runtime.h"

#include <cstdio>
#include <optional>
#include <utility>

namespace sunda::hsa_sim {

Runtime& Runtime::Get() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

int64_t Runtime::CountObjects() const {
  // Each queue counts through its doorbell.
  return static_cast<int64_t>(allocations.size() + signals.size() + programs.size() +
                              code_objects.size() + executables.size());
}

void Runtime::Complain(std::string_view mistake) {
  ++usage.misuses;
  std::fprintf(stderr, "hsa-sim: %.*s\n", static_cast<int>(mistake.size()), mistake.data());
}

hsa_status_t Runtime::NotLive(hsa_status_t error) {
  Complain("a release of something that is not live");
  return error;
}

hsa_status_t PlannedFailure(const char* function) {
  Runtime& runtime = Runtime::Get();
  std::unique_lock lock(runtime.mutex);
  const auto error = static_cast<hsa_status_t>(runtime.faults.Count(function));
  const auto loss = static_cast<hsa_status_t>(runtime.faults.loss());
  lock.unlock();
  if (loss == HSA_STATUS_SUCCESS) return error;
  if (error != HSA_STATUS_SUCCESS) FailQueues(error);
  return loss;
}

void FailQueuesIfPlanned(const char* function) {
  Runtime& runtime = Runtime::Get();
  std::unique_lock lock(runtime.mutex);
  const auto error = static_cast<hsa_status_t>(runtime.faults.Count(function));
  lock.unlock();
  if (error != HSA_STATUS_SUCCESS) FailQueues(error);
}

extern "C" bool sunda_hsa_sim_plan_faults(const char* plan) {
  std::optional<FaultPlan> parsed = FaultPlan::Parse(plan);
  if (!parsed) return false;
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  runtime.faults = *std::move(parsed);
  return true;
}

}  // namespace sunda::hsa_sim

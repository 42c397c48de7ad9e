// The state behind the Driver API, and the checks that its calls share. The API has no object to
// hang state on, so there is one Driver in the process. One lock covers each call, launches
// included, which is also the order that the default stream promises.

#ifndef SUNDA_SIMULATORS_CUDA_DRIVER_DRIVER_H_
#define SUNDA_SIMULATORS_CUDA_DRIVER_DRIVER_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulators/cuda/driver_api.h"
#include "simulators/cuda/machine/device_memory.h"
#include "simulators/cuda/machine/module.h"
#include "simulators/fault_plan.h"

namespace sunda::cuda_sim {

struct Event {
  bool is_timed = false;
  std::optional<std::chrono::steady_clock::time_point> recorded;
};

// What waits on a stream.
struct QueuedFill {
  CUdeviceptr address;
  uint32_t value;
  size_t bytes;
};

struct Kernel {
  std::string name;
  const Function* function;
};

struct LoadedModule {
  Module module;
  std::map<std::string, CUfunction> kernels;
};

// What the primary context owns, and loses with its last retain.
struct Context {
  CUresult fault = CUDA_SUCCESS;  // Once set, the answer to every call in the context.
  std::map<CUdeviceptr, DeviceMemory::Allocation> allocations;
  std::map<CUmodule, LoadedModule> modules;
  std::map<CUfunction, Kernel> kernels;
  std::map<CUevent, Event> events;
  std::map<CUstream, std::vector<QueuedFill>> streams;
};

struct Driver {
  static Driver& Get();

  Driver() {
    Follow(FaultPlan::FromEnvironment("SUNDA_CUDA_SIM_FAULTS", CUDA_ERROR_INVALID_VALUE));
  }
  void Follow(FaultPlan plan);

  template <typename Handle>
  Handle NewHandle() {
    return Handle{++last_handle};
  }

  std::mutex mutex;
  bool initialized = false;
  int64_t retains = 0;
  DeviceMemory memory;
  Context context;
  uintptr_t last_handle = 0;
  int64_t abandoned = 0;
  int64_t launches = 0;
  FaultPlan faults;
  CUresult loss = CUDA_SUCCESS;  // Like a context's fault, but no release clears it.
  bool is_failing = false;       // The call that is under way.
};

// Whether a call that the plan fails runs all the same, in whole or in part.
bool RunsThoughItFails(std::string_view function);
// What a failed call leaves behind.
void NoteFailure(Driver& driver, std::string_view function, CUresult error);

// Whether the calling thread has a current context that is alive and has not faulted.
CUresult CheckContext(const Driver& driver);

// Runs what is queued on every stream.
CUresult DrainStreams(Driver& driver);

// The null, legacy and per-thread streams, which are the only ones that take launches and events.
constexpr bool IsDefaultStream(CUstream stream) { return stream <= CUstream{2}; }

// Runs a call that the plan may fail.
template <typename Body>
CUresult WithPlan(Body body, const char* function = __builtin_FUNCTION()) {
  Driver& driver = Driver::Get();
  const std::lock_guard lock(driver.mutex);
  const CUresult error{driver.faults.Count(function)};
  driver.is_failing = error != CUDA_SUCCESS;
  if (!driver.is_failing) return body(driver);
  if (RunsThoughItFails(function)) body(driver);
  NoteFailure(driver, function, error);
  return error;
}

// Runs a call that needs cuInit.
template <typename Body>
CUresult WithDriver(Body body, const char* function = __builtin_FUNCTION()) {
  return WithPlan(
      [&](Driver& driver) {
        return driver.initialized ? body(driver) : CUDA_ERROR_NOT_INITIALIZED;
      },
      function);
}

// Runs a call that names a device.
template <typename Body>
CUresult WithDevice(CUdevice device, Body body, const char* function = __builtin_FUNCTION()) {
  return WithDriver(
      [&](Driver& driver) { return device == 0 ? body(driver) : CUDA_ERROR_INVALID_DEVICE; },
      function);
}

// Runs a call that needs a current context.
template <typename Body>
CUresult WithContext(Body body, const char* function = __builtin_FUNCTION()) {
  return WithDriver(
      [&](Driver& driver) {
        const CUresult result = CheckContext(driver);
        return result == CUDA_SUCCESS ? body(driver) : result;
      },
      function);
}

// Returns `value` through an out parameter.
template <typename T, typename Value>
CUresult Answer(T* out, Value value) {
  if (out == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *out = static_cast<T>(value);
  return CUDA_SUCCESS;
}

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_DRIVER_DRIVER_H_

// The state behind the stand-in HSA runtime: one agent, its regions, and the objects that clients
// made. Handles are never reused, so a stale one is always noticed.

#ifndef SUNDA_SIMULATORS_HSA_RUNTIME_H_
#define SUNDA_SIMULATORS_HSA_RUNTIME_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>

#include <bit>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "simulators/fault_plan.h"
#include "simulators/hsa/finalizer.h"
#include "simulators/hsa/inspect.h"

namespace sunda::hsa_sim {

inline constexpr uint64_t kAgent = 0xa6e0;
inline constexpr uint64_t kIsa = 0x15a0;
inline constexpr uint64_t kGroupRegion = 0x4e40;
inline constexpr uint64_t kClosedRegion = 0x4e50;  // For kernargs, but not to be allocated from.
inline constexpr uint64_t kKernargRegion = 0x4e60;

inline constexpr uint32_t kMaxWorkgroupSize = 256;
inline constexpr uint32_t kMaxGridSize = UINT32_MAX;
inline constexpr uint32_t kMinQueueSize = 4;
inline constexpr uint32_t kMaxQueueSize = 4096;

struct Program {
  hsa_default_float_rounding_mode_t rounding;
  std::vector<hsa_ext_module_t> modules;  // They stay the client's.
};

struct Executable {
  bool frozen = false;
  std::map<std::string, uint64_t> symbols;  // Keys of Runtime::kernels.
  std::vector<uint64_t> code_objects;
};

struct LoadedKernel {
  Kernel code;
  uint64_t executable;
};

class Queue;

struct Runtime {
  // Lives as long as the process, as a real runtime's state does.
  static Runtime& Get();

  uint64_t NewHandle() { return ++last_handle; }
  int64_t CountObjects() const;
  // For a mistake that no status can report.
  void Complain(std::string_view mistake);
  // Complains of a release of what is not live, and returns `error`.
  hsa_status_t NotLive(hsa_status_t error);

  std::mutex mutex;                 // Guards everything here.
  std::condition_variable changed;  // A signal has a new value, or a queue is to stop.
  SundaHsaSimUsage usage{};
  FaultPlan faults =
      FaultPlan::FromEnvironment("SUNDA_HSA_SIM_FAULTS", HSA_STATUS_ERROR_INVALID_ARGUMENT);
  uint64_t last_handle = 0x10000;

  std::map<const std::byte*, std::vector<std::byte>> allocations;
  std::map<uint64_t, hsa_signal_value_t> signals;  // Doorbells included.
  std::map<const hsa_queue_t*, std::shared_ptr<Queue>> queues;
  std::map<uint64_t, Program> programs;
  std::map<uint64_t, CodeObject> code_objects;
  std::map<uint64_t, Executable> executables;
  std::map<uint64_t, LoadedKernel> kernels;  // The key is both the symbol and the kernel object.
};

// These three are called without the lock.

// Stops every queue, and calls its callback.
void FailQueues(hsa_status_t error);
// Counts a call, and returns the error that the plan has for it.
hsa_status_t PlannedFailure(const char* function);
// The same for a function that has no result. Its failure is the queues'.
void FailQueuesIfPlanned(const char* function = __builtin_FUNCTION());

// Runs `body` under the lock, once hsa_init has been called.
template <typename Body>
hsa_status_t Locked(Body body) {
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  return runtime.usage.references > 0 ? body(runtime) : HSA_STATUS_ERROR_NOT_INITIALIZED;
}

// Runs an API function's body, unless the plan fails the call.
template <typename Body>
hsa_status_t WithRuntime(Body body, const char* function = __builtin_FUNCTION()) {
  const hsa_status_t failure = PlannedFailure(function);
  return failure != HSA_STATUS_SUCCESS ? failure : Locked(body);
}

// hsa.h gives no reason to refuse a release, so one is made whatever it returns.
template <typename Body>
hsa_status_t Release(Body body, const char* function = __builtin_FUNCTION()) {
  const hsa_status_t failure = PlannedFailure(function);
  const hsa_status_t status = Locked(body);
  return failure != HSA_STATUS_SUCCESS ? failure : status;
}

// What a function that fails leaves in its output is undefined.
template <typename Handle>
void Spoil(Handle* out) {
  if (out != nullptr) *out = std::bit_cast<Handle>(uint64_t{0xBAD0BAD0BAD0BAD0});
}

// Gives the answer to a *_get_info call.
template <typename T>
hsa_status_t Answer(void* out, const T& value) {
  if (out == nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *static_cast<T*>(out) = value;
  return HSA_STATUS_SUCCESS;
}

}  // namespace sunda::hsa_sim

#endif  // SUNDA_SIMULATORS_HSA_RUNTIME_H_

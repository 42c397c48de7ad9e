// The Driver API: the primary context, which is the only one, and each thread's stack of it.

#include "simulators/cuda/driver/driver.h"
#include "simulators/cuda/inspect.h"

namespace sunda::cuda_sim {
namespace {

constexpr CUcontext kNoContext{0};
constexpr CUcontext kPrimaryContext{0xC0DA0000C0DA0000};

// With one context, a thread's stack of them is just its height.
int& StackHeight() {
  thread_local int height = 0;
  return height;
}

}  // namespace

CUresult CheckContext(const Driver& driver) {
  if (StackHeight() == 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (driver.loss != CUDA_SUCCESS) return driver.loss;
  return driver.retains == 0 ? CUDA_ERROR_CONTEXT_IS_DESTROYED : driver.context.fault;
}

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return WithDevice(device, [&](Driver& driver) {
    if (driver.loss != CUDA_SUCCESS) return driver.loss;
    if (context != nullptr) ++driver.retains;
    return Answer(context, kPrimaryContext);
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return WithDevice(device, [&](Driver& driver) {
    if (driver.retains == 0) return CUDA_ERROR_INVALID_CONTEXT;
    if (--driver.retains > 0) return CUDA_SUCCESS;
    Context& context = driver.context;
    // After a fault the client has no way to free anything.
    if (context.fault == CUDA_SUCCESS && driver.loss == CUDA_SUCCESS) {
      driver.abandoned += std::ssize(context.allocations) + std::ssize(context.modules) +
                          std::ssize(context.events) + std::ssize(context.streams);
    }
    context = {};
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return WithDriver([&](Driver&) {
    if (context != kNoContext && context != kPrimaryContext) return CUDA_ERROR_INVALID_CONTEXT;
    if (StackHeight() > 0) --StackHeight();
    if (context != kNoContext) ++StackHeight();
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return WithDriver(
      [&](Driver&) { return Answer(context, StackHeight() > 0 ? kPrimaryContext : kNoContext); });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return WithDriver([&](Driver&) {
    if (context != kPrimaryContext) return CUDA_ERROR_INVALID_CONTEXT;
    ++StackHeight();
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return WithDriver([&](Driver&) {
    if (StackHeight() == 0) return CUDA_ERROR_INVALID_CONTEXT;
    --StackHeight();
    if (context != nullptr) *context = kPrimaryContext;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSynchronize() { return WithContext(DrainStreams); }

void sunda_cuda_sim_inspect(SundaCudaSimUsage* usage) {
  Driver& driver = Driver::Get();
  const std::lock_guard lock(driver.mutex);
  *usage = {.context_retains = driver.retains,
            .allocations = std::ssize(driver.context.allocations),
            .allocated_bytes = static_cast<int64_t>(driver.memory.used_bytes()),
            .modules = std::ssize(driver.context.modules),
            .events = std::ssize(driver.context.events),
            .abandoned = driver.abandoned,
            .launches = driver.launches,
            .pushed_contexts = StackHeight(),
            .failed_function = driver.faults.failed_function()};
}

}  // extern "C"
}  // namespace sunda::cuda_sim

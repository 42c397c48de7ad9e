// The Driver API: events. They time the simulation, which says nothing about a GPU.

#include <chrono>

#include "simulators/cuda/driver/driver.h"

namespace sunda::cuda_sim {
namespace {

Event* FindEvent(Driver& driver, CUevent event) {
  const auto entry = driver.context.events.find(event);
  return entry == driver.context.events.end() ? nullptr : &entry->second;
}

}  // namespace

extern "C" {

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return WithContext([&](Driver& driver) {
    if (event == nullptr || (flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) != 0) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    *event = driver.NewHandle<CUevent>();
    driver.context.events[*event].is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    return CUDA_SUCCESS;
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return WithContext([&](Driver& driver) {
    Event* found = FindEvent(driver, event);
    if (found == nullptr || !IsDefaultStream(stream)) return CUDA_ERROR_INVALID_HANDLE;
    if (found->is_timed) found->recorded = std::chrono::steady_clock::now();
    return CUDA_SUCCESS;
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return WithContext([&](Driver& driver) {
    return FindEvent(driver, event) != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return WithContext([&](Driver& driver) {
    const Event* first = FindEvent(driver, start);
    const Event* last = FindEvent(driver, end);
    if (first == nullptr || last == nullptr || !first->recorded || !last->recorded) {
      return CUDA_ERROR_INVALID_HANDLE;
    }
    const std::chrono::duration<float, std::milli> elapsed = *last->recorded - *first->recorded;
    return Answer(milliseconds, elapsed.count());
  });
}

// Drivers before CUDA 12.8 have only this name.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

CUresult cuEventDestroy_v2(CUevent event) {
  return WithContext([&](Driver& driver) {
    return driver.context.events.erase(event) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
  });
}

}  // extern "C"
}  // namespace sunda::cuda_sim

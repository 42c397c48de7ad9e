// The Driver API: streams. What is queued on one runs as late as it may, when somebody waits for
// it, so a client that forgets to wait reads old data.

#include <utility>
#include <vector>

#include "simulators/cuda/driver/driver.h"
#include "simulators/cuda/machine/device_limits.h"

namespace sunda::cuda_sim {
namespace {

CUresult Drain(Driver& driver, std::vector<QueuedFill>& queue) {
  for (const auto& [address, value, bytes] : std::exchange(queue, {})) {
    if (!driver.memory.Fill(address, value, bytes)) {
      driver.context.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
  }
  return driver.context.fault;
}

template <typename Body>
CUresult WithQueue(CUstream stream, Body body, const char* function = __builtin_FUNCTION()) {
  return WithContext(
      [&](Driver& driver) {
        const auto found = driver.context.streams.find(stream);
        return found == driver.context.streams.end() ? CUDA_ERROR_INVALID_HANDLE
                                                     : body(driver, found->second);
      },
      function);
}

}  // namespace

CUresult DrainStreams(Driver& driver) {
  for (auto& [stream, queue] : driver.context.streams) Drain(driver, queue);
  return driver.context.fault;
}

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return WithContext([&](Driver& driver) {
    if (stream == nullptr) return CUDA_ERROR_INVALID_VALUE;
    if (flags != CU_STREAM_NON_BLOCKING) return CUDA_ERROR_NOT_SUPPORTED;
    do {
      *stream = driver.NewHandle<CUstream>();
    } while (IsDefaultStream(*stream));
    driver.context.streams[*stream] = {};
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  if (IsDefaultStream(stream)) return WithContext([](Driver&) { return CUDA_SUCCESS; });
  return WithQueue(stream, Drain);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return WithQueue(stream, [&](Driver& driver, std::vector<QueuedFill>& queue) {
    Drain(driver, queue);
    driver.context.streams.erase(stream);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemsetD32Async(CUdeviceptr address, uint32_t value, size_t count, CUstream stream) {
  if (IsDefaultStream(stream)) return cuMemsetD32_v2(address, value, count);
  return WithQueue(stream, [&](Driver&, std::vector<QueuedFill>& queue) {
    if (address % sizeof value != 0 || count > kMemoryBytes) return CUDA_ERROR_INVALID_VALUE;
    if (count > 0) queue.push_back({address, value, count * sizeof value});
    return CUDA_SUCCESS;
  });
}

}  // extern "C"
}  // namespace sunda::cuda_sim

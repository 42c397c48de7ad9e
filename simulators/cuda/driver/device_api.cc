// The Driver API: initialization, error names, and what the device is.

#include <cstdio>
#include <thread>

#include "simulators/cuda/driver/driver.h"
#include "simulators/cuda/machine/device_limits.h"

namespace sunda::cuda_sim {
namespace {

struct ResultText {
  const char* name = nullptr;
  const char* description = nullptr;
};

ResultText TextOf(CUresult result) {
  switch (result) {
#define SUNDA_CASE(name, value, text) \
  case name: return {#name, text};
    SUNDA_CUDA_RESULTS(SUNDA_CASE)
#undef SUNDA_CASE
  }
  return {};
}

CUresult AnswerText(const char** out, const char* text) {
  const CUresult result = Answer(out, text);
  return text == nullptr ? CUDA_ERROR_INVALID_VALUE : result;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  return WithPlan([&](Driver& driver) {
    if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
    if (!driver.initialized) std::this_thread::sleep_for(driver.faults.start_delay());
    driver.initialized = true;
    return driver.loss;
  });
}

CUresult cuDriverGetVersion(int* version) { return Answer(version, kDriverVersion); }

CUresult cuGetErrorName(CUresult result, const char** name) {
  return AnswerText(name, TextOf(result).name);
}

CUresult cuGetErrorString(CUresult result, const char** text) {
  return AnswerText(text, TextOf(result).description);
}

CUresult cuDeviceGetCount(int* count) {
  return WithDriver([&](Driver&) { return Answer(count, 1); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return WithDevice(ordinal, [&](Driver&) { return Answer(device, ordinal); });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return WithDevice(device, [&](Driver&) {
    if (name == nullptr || size <= 0) return CUDA_ERROR_INVALID_VALUE;
    std::snprintf(name, size, "Sunda PTX simulator");
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return WithDevice(device, [&](Driver&) {
    switch (attribute) {
      case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return Answer(value, kMaxThreadsPerBlock);
      case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return Answer(value, kMaxBlock[0]);
      case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return Answer(value, kMaxBlock[1]);
      case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return Answer(value, kMaxBlock[2]);
      case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return Answer(value, kMaxGrid[0]);
      case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: return Answer(value, kMaxGrid[1]);
      case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return Answer(value, kMaxGrid[2]);
      case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return Answer(value, kWarpSize);
      case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return Answer(value, kMultiprocessors);
      case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return Answer(value, kThreadsPerMultiprocessor);
      case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return Answer(value, kComputeCapability / 10);
      case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return Answer(value, kComputeCapability % 10);
    }
    return CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return WithDevice(device,
                    [&](Driver& driver) { return Answer(bytes, driver.memory.total_bytes()); });
}

}  // extern "C"
}  // namespace sunda::cuda_sim

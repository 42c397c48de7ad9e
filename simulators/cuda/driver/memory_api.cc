// The Driver API: allocating, copying and filling device memory.

#include <utility>
#include <vector>

#include "simulators/cuda/driver/driver.h"
#include "simulators/cuda/machine/device_limits.h"

namespace sunda::cuda_sim {
namespace {

CUresult ValidIf(bool valid) { return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

size_t BytesToCopy(const Driver& driver, size_t bytes) {
  return driver.is_failing ? bytes / 2 : bytes;
}

}  // namespace

extern "C" {

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return WithContext([&](Driver& driver) {
    if (address == nullptr || bytes == 0) return CUDA_ERROR_INVALID_VALUE;
    DeviceMemory::Allocation allocation = driver.memory.Allocate(bytes);
    if (allocation == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
    *address = allocation->address;
    driver.context.allocations.emplace(*address, std::move(allocation));
    return CUDA_SUCCESS;
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return WithContext([&](Driver& driver) {
    return ValidIf(address == 0 || driver.context.allocations.erase(address) == 1);
  });
}

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  return WithContext([&](Driver& driver) {
    if (free != nullptr) *free = driver.memory.free_bytes();
    if (total != nullptr) *total = driver.memory.total_bytes();
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return WithContext([&](Driver& driver) {
    return ValidIf(bytes == 0 ||
                   (from != nullptr && driver.memory.Write(to, from, BytesToCopy(driver, bytes))));
  });
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return WithContext([&](Driver& driver) {
    return ValidIf(bytes == 0 ||
                   (to != nullptr && driver.memory.Read(from, to, BytesToCopy(driver, bytes))));
  });
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return WithContext([&](Driver& driver) {
    if (bytes > driver.memory.used_bytes()) return CUDA_ERROR_INVALID_VALUE;
    std::vector<uint8_t> copy(BytesToCopy(driver, bytes));
    return ValidIf(bytes == 0 || (driver.memory.Read(from, copy.data(), copy.size()) &&
                                  driver.memory.Write(to, copy.data(), copy.size())));
  });
}

CUresult cuMemsetD8_v2(CUdeviceptr address, uint8_t value, size_t count) {
  return WithContext([&](Driver& driver) {
    return ValidIf(count == 0 || driver.memory.Fill(address, value * 0x01010101U, count));
  });
}

CUresult cuMemsetD32_v2(CUdeviceptr address, uint32_t value, size_t count) {
  return WithContext([&](Driver& driver) {
    if (address % sizeof value != 0 || count > kMemoryBytes) return CUDA_ERROR_INVALID_VALUE;
    return ValidIf(count == 0 || driver.memory.Fill(address, value, count * sizeof value));
  });
}

}  // extern "C"
}  // namespace sunda::cuda_sim

// What the simulator's tests share: a current context, and short ways to use the Driver API.

#ifndef SUNDA_SIMULATORS_CUDA_TESTS_HARNESS_H_
#define SUNDA_SIMULATORS_CUDA_TESTS_HARNESS_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "simulators/cuda/driver_api.h"

namespace sunda::cuda_sim {

inline constexpr const char* kHeader = ".version 7.8\n.target sm_75\n.address_size 64\n";
inline constexpr const char* kNvcc = "/usr/local/cuda/bin/nvcc";
inline constexpr const char* kPtxas = "/usr/local/cuda/bin/ptxas";

// While it lives the primary context is current; then the context is released, with all it holds.
class ScopedContext {
 public:
  ScopedContext();
  ~ScopedContext();
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
};

struct Loaded {
  CUresult result = CUDA_SUCCESS;
  CUmodule module{};
  std::string log;
};

Loaded Load(const std::string& ptx);

// Expects the PTX to load and to have the kernel.
CUfunction LoadKernel(const std::string& ptx, const char* name);

// Launches a one-dimensional grid and waits for it.
CUresult LaunchAndWait(CUfunction kernel, unsigned blocks, unsigned threads,
                       std::vector<void*> arguments);

CUdeviceptr Allocate(size_t bytes);

template <typename T>
CUdeviceptr Upload(const std::vector<T>& values) {
  const CUdeviceptr address = Allocate(values.size() * sizeof(T));
  EXPECT_EQ(cuMemcpyHtoD_v2(address, values.data(), values.size() * sizeof(T)), CUDA_SUCCESS);
  return address;
}

template <typename T>
std::vector<T> Download(CUdeviceptr address, size_t count) {
  std::vector<T> values(count);
  EXPECT_EQ(cuMemcpyDtoH_v2(values.data(), address, count * sizeof(T)), CUDA_SUCCESS);
  return values;
}

bool IsInstalled(const char* program);

// Runs a program, with no shell, and says whether it succeeded.
bool RunProgram(std::vector<std::string> command);

std::string ReadFile(const std::string& path);

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_TESTS_HARNESS_H_

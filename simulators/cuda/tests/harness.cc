#include "simulators/cuda/tests/harness.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <fstream>
#include <sstream>

namespace sunda::cuda_sim {

ScopedContext::ScopedContext() {
  CUcontext context{};
  EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxPushCurrent_v2(context), CUDA_SUCCESS);
}

ScopedContext::~ScopedContext() {
  EXPECT_EQ(cuCtxPopCurrent_v2(nullptr), CUDA_SUCCESS);
  EXPECT_EQ(cuDevicePrimaryCtxRelease_v2(0), CUDA_SUCCESS);
}

Loaded Load(const std::string& ptx) {
  std::array<char, 256> log{};
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values = {log.data(), std::bit_cast<void*>(log.size())};
  Loaded loaded;
  loaded.result = cuModuleLoadDataEx(&loaded.module, ptx.c_str(), options.size(), options.data(),
                                     values.data());
  loaded.log = log.data();
  return loaded;
}

CUfunction LoadKernel(const std::string& ptx, const char* name) {
  const Loaded loaded = Load(ptx);
  EXPECT_EQ(loaded.result, CUDA_SUCCESS) << loaded.log;
  CUfunction kernel{};
  EXPECT_EQ(cuModuleGetFunction(&kernel, loaded.module, name), CUDA_SUCCESS);
  return kernel;
}

CUresult LaunchAndWait(CUfunction kernel, unsigned blocks, unsigned threads,
                       std::vector<void*> arguments) {
  EXPECT_EQ(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, {}, arguments.data(), nullptr),
            CUDA_SUCCESS);
  return cuCtxSynchronize();
}

CUdeviceptr Allocate(size_t bytes) {
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc_v2(&address, bytes), CUDA_SUCCESS);
  return address;
}

bool IsInstalled(const char* program) { return access(program, X_OK) == 0; }

bool RunProgram(std::vector<std::string> command) {
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

std::string ReadFile(const std::string& path) {
  const std::ifstream file(path);
  EXPECT_TRUE(file.is_open()) << path;
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace sunda::cuda_sim

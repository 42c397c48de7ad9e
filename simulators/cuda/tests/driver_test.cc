// The Driver API's contract with its caller, through the shared library's exports.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "simulators/cuda/inspect.h"
#include "simulators/cuda/tests/harness.h"

namespace sunda::cuda_sim {
namespace {

CUfunction Kernel(const char* name) {
  return LoadKernel(ReadFile("simulators/cuda/tests/driver_kernels.ptx"), name);
}

SundaCudaSimUsage Usage() {
  SundaCudaSimUsage usage{};
  sunda_cuda_sim_inspect(&usage);
  return usage;
}

TEST(DriverDeathTest, NothingWorksBeforeInit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A fresh process.
  int count = 0;
  EXPECT_EXIT(std::_Exit(cuDeviceGetCount(&count)),
              testing::ExitedWithCode(CUDA_ERROR_NOT_INITIALIZED), "");
}

TEST(DriverDeathTest, TheHostCannotDereferenceADeviceAddress) {
  const ScopedContext context;
  EXPECT_DEATH(*std::bit_cast<volatile int*>(Allocate(4)) = 1, "");
}

TEST(Driver, DescribesOneDevice) {
  const ScopedContext context;
  int value = 0;
  EXPECT_EQ(cuDeviceGetCount(&value), CUDA_SUCCESS);
  EXPECT_EQ(value, 1);
  EXPECT_EQ(cuDeviceGet(&value, 1), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_EQ(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0),
            CUDA_SUCCESS);
  EXPECT_EQ(value, 9);
  EXPECT_EQ(cuDeviceGetAttribute(&value, CUdevice_attribute{9999}, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuDriverGetVersion(nullptr), CUDA_ERROR_INVALID_VALUE);
  std::array<char, 6> name{};
  EXPECT_EQ(cuDeviceGetName(name.data(), name.size(), 0), CUDA_SUCCESS);
  EXPECT_STREQ(name.data(), "Sunda");
  const char* text = "";
  EXPECT_EQ(cuGetErrorString(CUresult{12345}, &text), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(text, nullptr);
}

TEST(Driver, AContextIsCurrentPerThreadAndOnlyWhileRetained) {
  CUcontext primary{};
  {
    const ScopedContext context;
    ASSERT_EQ(cuCtxGetCurrent(&primary), CUDA_SUCCESS);
    std::thread([&] {
      EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
      EXPECT_EQ(cuCtxSetCurrent(CUcontext{8}), CUDA_ERROR_INVALID_CONTEXT);
      EXPECT_EQ(cuCtxSetCurrent(primary), CUDA_SUCCESS);
      EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
    }).join();
  }
  EXPECT_EQ(cuCtxPopCurrent_v2(nullptr), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_EQ(cuDevicePrimaryCtxRelease_v2(0), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_EQ(cuCtxSetCurrent(primary), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_EQ(cuCtxSetCurrent({}), CUDA_SUCCESS);
}

TEST(Driver, CountsWhatIsLiveAndWhatWasAbandoned) {
  const int64_t abandoned = Usage().abandoned;
  {
    const ScopedContext context;
    Allocate(100);
    EXPECT_EQ(cuMemFree_v2(Allocate(50)), CUDA_SUCCESS);
    Kernel("number");
    EXPECT_NE(Load(std::string(kHeader) + ".global .b8 table[64]; nonsense").result, CUDA_SUCCESS);
    EXPECT_EQ(Usage().context_retains, 1);
    EXPECT_EQ(Usage().allocations, 1);
    EXPECT_EQ(Usage().allocated_bytes, 100);
    EXPECT_EQ(Usage().modules, 1);
  }
  EXPECT_EQ(Usage().context_retains, 0);
  EXPECT_EQ(Usage().allocated_bytes, 0);
  EXPECT_EQ(Usage().abandoned, abandoned + 2);
}

TEST(Memory, IsGarbageUntilWrittenAndChecksItsRanges) {
  const ScopedContext context;
  const CUdeviceptr address = Allocate(12);
  EXPECT_EQ(address % 256, 0U);
  EXPECT_EQ(cuMemsetD32_v2(address + 4, 0x01020304, 2), CUDA_SUCCESS);
  EXPECT_EQ(cuMemsetD8_v2(address + 7, 9, 3), CUDA_SUCCESS);
  EXPECT_EQ(Download<uint32_t>(address, 3),
            (std::vector<uint32_t>{0xCDCDCDCD, 0x09020304, 0x01020909}));

  std::array<char, 16> host{};
  CUdeviceptr other = 0;
  EXPECT_EQ(cuMemcpyHtoD_v2(address + 1, host.data(), 12), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemsetD32_v2(address + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemAlloc_v2(&other, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemAlloc_v2(&other, SIZE_MAX), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuMemFree_v2(address + 4), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree_v2(address), CUDA_SUCCESS);
  Allocate(12);
  EXPECT_EQ(cuMemFree_v2(address), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpyDtoH_v2(host.data(), address, 1), CUDA_ERROR_INVALID_VALUE);
}

TEST(Memory, CopiesWithinTheDevice) {
  const ScopedContext context;
  const CUdeviceptr from = Upload(std::vector<uint8_t>{1, 2, 3});
  const CUdeviceptr to = Upload(std::vector<uint8_t>{7, 8, 9});
  EXPECT_EQ(cuMemcpyDtoD_v2(to, from + 1, 2), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyDtoD_v2(to + 1, from, 3), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(Download<uint8_t>(to, 3), (std::vector<uint8_t>{2, 3, 9}));
}

TEST(Memory, AHugeAllocationCostsOnlyWhatIsTouched) {
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const ScopedContext context;
  const int64_t before = peak_kilobytes();
  constexpr uint64_t kBytes = uint64_t{5} << 30;
  CUdeviceptr last = Allocate(kBytes) + kBytes - 8;
  ASSERT_EQ(LaunchAndWait(Kernel("number"), 1, 2, {&last}), CUDA_SUCCESS);
  EXPECT_EQ(Download<uint32_t>(last - 4, 3), (std::vector<uint32_t>{0xCDCDCDCD, 0, 1}));
  EXPECT_LT(peak_kilobytes() - before, 32 << 10);
}

TEST(Module, RefusalsNameTheLineAndTheCause) {
  struct Case {
    std::string ptx;
    std::string log;
    CUresult result = CUDA_ERROR_INVALID_PTX;
  };
  const std::string header = kHeader;
  const std::vector<Case> cases = {
      {"", "PTX line 1: expected '.version', found the end"},
      {"\n.version 9.1", "PTX line 2: .version 9.1 is newer", CUDA_ERROR_UNSUPPORTED_PTX_VERSION},
      {".version 9.0\r\n.target sm_120", "PTX line 2: .target sm_120 does not run"},
      {".version 7.0\n.target sm_90", "needs a newer .version"},
      {header + ".entry k(.param .b8 a[4089],\n.param .u64 b) {}", "line 5: more than 4096 bytes"},
      {header + ".entry k() {}\n.entry k() {}", "'k' is declared twice"},
      {header + ".entry k() { ret;", "expected '}', found the end"},
      {header + ".entry k() " + std::string(100000, '{'), "nested too deeply"},
      {header + ".func f();\n.entry k() { call f; }", "line 5: the callee is never defined"},
      {header + ".func f(.param .b32 a) {} .entry k() { call f; }", "does not match"},
      {header + ".entry WARP_SZ() {}", "expected a name, found 'WARP_SZ'"},
      {header + R"(.file 1 "a" .file 1 "b")", "'.file 1' is declared twice"},
      {header + R"(.file 1 "a\"b")", "found 'b'"},  // Strings have no escapes.
      {header + ".global .b8 a[1] = {1, 2};", "too many initial values"},
      {header + ".const .b8 a; .entry k() { .reg .b32 %r; ld.global.b8 %r, [a]; }",
       "another state"},
      {header + ".global .b8 a; .entry k() { .reg .b32 %r; ld.const.b8 %r, [a]; }",
       "another state"},
  };
  const ScopedContext context;
  for (const Case& test : cases) {
    const Loaded loaded = Load(test.ptx);
    EXPECT_EQ(loaded.result, test.result) << test.log;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, test.log, loaded.log);
  }
  EXPECT_EQ(Load(header + ".entry k(.param .b8 a[4088], .param .u64 b) {}").result, CUDA_SUCCESS);
}

TEST(Module, EveryTruncationLoadsOrIsRefused) {
  const ScopedContext context;
  const std::string ptx = ReadFile("simulators/cuda/tests/driver_kernels.ptx");
  for (size_t length = 0; length < ptx.size(); ++length) {
    const Loaded loaded = Load(ptx.substr(0, length));
    EXPECT_EQ(loaded.result != CUDA_SUCCESS, loaded.log.starts_with("PTX line ")) << length;
  }
}

TEST(Module, UnloadingInvalidatesItsHandles) {
  const ScopedContext context;
  const CUmodule module = Load(std::string(kHeader) + ".func f() {} .entry k() {}").module;
  CUfunction kernel{};
  EXPECT_EQ(cuModuleGetFunction(&kernel, module, "f"), CUDA_ERROR_NOT_FOUND);
  ASSERT_EQ(cuModuleGetFunction(&kernel, module, "k"), CUDA_SUCCESS);
  EXPECT_EQ(LaunchAndWait(kernel, 1, 1, {}), CUDA_SUCCESS);
  EXPECT_EQ(cuModuleUnload(module), CUDA_SUCCESS);
  EXPECT_EQ(cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, nullptr),
            CUDA_ERROR_INVALID_HANDLE);
}

TEST(Launch, RunsEachThreadOfAThreeDimensionalGridOnce) {
  const ScopedContext context;
  std::vector<uint32_t> expected(size_t{7} * 5 * 3 * 11 * 3 * 2);
  std::iota(expected.begin(), expected.end(), 0);
  CUdeviceptr out = Allocate(4 * expected.size());
  void* argument = &out;
  ASSERT_EQ(cuLaunchKernel(Kernel("number"), 7, 5, 3, 11, 3, 2, 0, {}, &argument, nullptr),
            CUDA_SUCCESS);
  EXPECT_EQ(Download<uint32_t>(out, expected.size()), expected);
}

TEST(Launch, ChecksItsGeometry) {
  const ScopedContext context;
  CUdeviceptr out = 0;
  void* argument = &out;
  const CUfunction kernel = Kernel("number");
  const std::vector<std::array<unsigned, 6>> shapes = {
      {0, 1, 1, 1, 1, 1}, {1U << 31, 1, 1, 1, 1, 1}, {1, 65536, 1, 1, 1, 1},
      {1, 1, 1, 1, 0, 1}, {1, 1, 1, 1, 1, 65},       {1, 1, 1, 33, 32, 1}};
  for (const auto& [gx, gy, gz, bx, by, bz] : shapes) {
    EXPECT_EQ(cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, 0, {}, &argument, nullptr),
              CUDA_ERROR_INVALID_VALUE);
  }
  EXPECT_EQ(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, nullptr),
            CUDA_ERROR_INVALID_VALUE);

  const CUfunction bounded = LoadKernel(std::string(kHeader) + ".entry k() .maxntid 16, 4 {}", "k");
  int grid = 0;
  int block = 0;
  EXPECT_EQ(cuOccupancyMaxPotentialBlockSize(&grid, &block, bounded, nullptr, 0, 0), CUDA_SUCCESS);
  EXPECT_EQ(block, 64);
  EXPECT_EQ(cuLaunchKernel(bounded, 1, 1, 1, 65, 1, 1, 0, {}, nullptr, nullptr),
            CUDA_ERROR_INVALID_VALUE);
}

TEST(Launch, TakesANaturallyAlignedArgumentBuffer) {
  const ScopedContext context;
  struct {
    int8_t step;
    CUdeviceptr total;
  } buffer{-3, Upload(std::vector<int32_t>{0})};
  size_t size = sizeof buffer;
  std::array<void*, 5> extra = {std::bit_cast<void*>(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT),
                                &buffer, std::bit_cast<void*>(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT),
                                &size, nullptr};
  const CUfunction kernel = Kernel("accumulate");
  EXPECT_EQ(cuLaunchKernel(kernel, 1, 1, 1, 5, 1, 1, 0, {}, nullptr, extra.data()), CUDA_SUCCESS);
  EXPECT_EQ(Download<int32_t>(buffer.total, 1)[0], -15);
  size = 9;
  EXPECT_EQ(cuLaunchKernel(kernel, 1, 1, 1, 5, 1, 1, 0, {}, nullptr, extra.data()),
            CUDA_ERROR_INVALID_VALUE);
}

TEST(Launch, AtomicsAddUpAcrossWorkersAndCallers) {
  const ScopedContext context;
  int8_t step = 1;
  CUdeviceptr total = Upload(std::vector<int32_t>{0});
  const auto add = [&] {
    const ScopedContext shared;
    EXPECT_EQ(LaunchAndWait(Kernel("accumulate"), 1000, 250, {&step, &total}), CUDA_SUCCESS);
  };
  std::thread other(add);
  add();
  other.join();
  EXPECT_EQ(Download<int32_t>(total, 1)[0], 500000);
}

TEST(Launch, RecursionDivergesAndIsBounded) {
  const ScopedContext context;
  CUdeviceptr out = Allocate(4096);
  ASSERT_EQ(LaunchAndWait(Kernel("triangles"), 1, 100, {&out}), CUDA_SUCCESS);
  const std::vector<uint32_t> sums = Download<uint32_t>(out, 100);
  for (uint32_t n = 0; n < sums.size(); ++n) EXPECT_EQ(sums[n], n * (n + 1) / 2);
  EXPECT_EQ(LaunchAndWait(Kernel("triangles"), 1, 1024, {&out}), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST(Launch, AFaultPoisonsTheContextUntilItIsReleased) {
  {
    const ScopedContext context;
    CUdeviceptr out = Allocate(6);
    EXPECT_EQ(LaunchAndWait(Kernel("number"), 1, 2, {&out}), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(cuMemsetD8_v2(out, 0, 1), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(cuMemAlloc_v2(&out, 1), CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  const ScopedContext fresh;
  EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
}

TEST(Events, TimeOnlyWhatWasRecorded) {
  const ScopedContext context;
  CUevent start{};
  CUevent end{};
  float milliseconds = 0;
  ASSERT_EQ(cuEventCreate(&start, 0), CUDA_SUCCESS);
  ASSERT_EQ(cuEventCreate(&end, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuEventRecord(start, {}), CUDA_SUCCESS);
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, start, end), CUDA_ERROR_INVALID_HANDLE);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  EXPECT_EQ(cuEventRecord(end, {}), CUDA_SUCCESS);
  EXPECT_EQ(cuEventSynchronize(end), CUDA_SUCCESS);
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, start, end), CUDA_SUCCESS);
  EXPECT_GE(milliseconds, 2);
  EXPECT_EQ(cuEventDestroy_v2(end), CUDA_SUCCESS);
  EXPECT_EQ(cuEventRecord(end, {}), CUDA_ERROR_INVALID_HANDLE);
}

}  // namespace
}  // namespace sunda::cuda_sim

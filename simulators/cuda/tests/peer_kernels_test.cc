// Proves the simulator on PTX from other compilers: the ten benchmark kernels, compiled by clang
// and by nvcc, must give what the same source gives on the host.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "simulators/cuda/tests/harness.h"

namespace sunda::cuda_sim {
namespace {

namespace host {
#define DEVICE inline
#define KERNEL(name, ...)             \
  void name(__VA_ARGS__, int items) { \
    for (int i = 0; i < items; ++i)
#define END }
#include "benchmarks/workloads/kernels.inc"
}  // namespace host

constexpr const char* kKernels = "benchmarks/workloads/kernels.cu";

std::string Compile(std::vector<std::string> command) {
  const std::string path = testing::TempDir() + "/peer.ptx";
  command.insert(command.end(), {"-o", path});
  EXPECT_TRUE(RunProgram(command));
  return ReadFile(path);
}

std::string CompileWithClang(const char* optimization) {
  return Compile({"clang-19", "-S", optimization, "-ffp-contract=off", "--cuda-device-only",
                  "--cuda-gpu-arch=sm_75", "--cuda-feature=+ptx78", "-nocudainc", "-nocudalib",
                  "-Wno-unknown-cuda-version", "-include", "benchmarks/workloads/series_math.cuh",
                  kKernels});
}

std::string CompileWithNvcc(const char* source) {
  return Compile({kNvcc, "-ptx", "--fmad=false", "-arch=sm_75", source});
}

template <typename T>
std::vector<T> Random(size_t count, T low, T high) {
  std::mt19937 generator(count + static_cast<size_t>(high));
  std::uniform_real_distribution<double> distribution(low, high);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(distribution(generator));
  return values;
}

// A kernel's argument, on the host and on the device.
template <typename T>
struct Argument {
  explicit Argument(T value) : value(value) {}
  T OnHost() const { return value; }
  void* OnDevice() { return &value; }
  void ExpectSame() const {}

  T value;
};

template <typename T>
struct Argument<std::vector<T>> {
  explicit Argument(const std::vector<T>& values) : values(values), address(Upload(values)) {}
  T* OnHost() { return values.data(); }
  void* OnDevice() { return &address; }

  // Only the kernels on doubles call math libraries, which may differ in their last bits.
  void ExpectSame() const {
    const std::vector<T> simulated = Download<T>(address, values.size());
    const double tolerance = std::is_same_v<T, double> ? 1e-11 : 0;
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_NEAR(simulated[i], values[i], tolerance) << "element " << i;
    }
  }

  std::vector<T> values;
  CUdeviceptr address;
};

template <typename Function, typename... Values>
void Compare(const std::string& ptx, const char* name, Function on_host, int items,
             const Values&... values) {
  SCOPED_TRACE(name);
  constexpr int kBlock = 96;
  const ScopedContext context;
  const auto run = [&](auto... arguments) {
    ASSERT_EQ(LaunchAndWait(LoadKernel(ptx, name), (items + kBlock - 1) / kBlock, kBlock,
                            {arguments.OnDevice()..., &items}),
              CUDA_SUCCESS);
    on_host(arguments.OnHost()..., items);
    (arguments.ExpectSame(), ...);
  };
  run(Argument<Values>(values)...);
}

void CompareAll(const std::string& ptx) {
  const auto floats = [](size_t count) { return Random<float>(count, -1, 1); };
  const auto doubles = [](size_t count) { return Random<double>(count, -1, 1); };
  std::vector<int> row_starts = Random(102, 0, 9);
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  const int nonzeros = row_starts.back();

  Compare(ptx, "saxpy", host::saxpy, 10007, 1.7F, floats(10007), floats(10008), floats(10009));
  Compare(ptx, "mandelbrot", host::mandelbrot, 61 * 37, std::vector<int>(2257), 61, 37, 100);
  Compare(ptx, "nbody", host::nbody, 67, floats(268), floats(201), 67);
  Compare(ptx, "blackScholes", host::blackScholes, 301, Random<double>(301, 20, 30),
          Random<double>(301, 18, 33), Random<double>(301, 0.5, 5), doubles(301));
  Compare(ptx, "matmul", host::matmul, 19 * 19, floats(361), floats(362), floats(363), 19);
  Compare(ptx, "convolve", host::convolve, 23 * 17, floats(391), floats(25), floats(392), 23, 17,
          2);
  Compare(ptx, "spmv", host::spmv, 101, row_starts, Random(nonzeros, 0, 50), floats(nonzeros),
          floats(50), floats(101));
  Compare(ptx, "monteCarlo", host::monteCarlo, 131, std::vector<int>(131), 103);
  Compare(ptx, "dft", host::dft, 53, doubles(53), doubles(54), doubles(55), 53);
  Compare(ptx, "nearest", host::nearest, 211, floats(1477), floats(63), std::vector<int>(211), 9,
          7);
}

TEST(PeerKernels, FromClang) { CompareAll(CompileWithClang("-O2")); }

// Unoptimized code keeps every variable in local memory, behind generic addresses.
TEST(PeerKernels, FromClangUnoptimized) { CompareAll(CompileWithClang("-O0")); }

TEST(PeerKernels, FromNvcc) {
  if (!IsInstalled(kNvcc)) GTEST_SKIP() << "no CUDA toolkit";
  CompareAll(CompileWithNvcc(kKernels));
}

// For huge angles, which dft never has, libdevice calls a multi-word argument reduction.
TEST(PeerKernels, HugeSinesFromNvcc) {
  if (!IsInstalled(kNvcc)) GTEST_SKIP() << "no CUDA toolkit";
  std::vector<double> angles = Random<double>(1000, -1, 1);
  for (int i = 0; i < 1000; ++i) angles[i] = std::ldexp(angles[i], i);
  const auto sines = [](double* values, int items) {
    for (int i = 0; i < items; ++i) values[i] = std::sin(values[i]);
  };
  Compare(CompileWithNvcc("simulators/cuda/tests/sines.cu"), "sines", sines, 1000, angles);
}

}  // namespace
}  // namespace sunda::cuda_sim

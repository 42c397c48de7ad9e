// The Java kernels and their data, as the benchmarks and the demo run them. Whoever runs a kernel,
// Sunda or a peer, works on the same Java arrays.

#ifndef SUNDA_BENCHMARKS_WORKLOADS_WORKLOAD_H_
#define SUNDA_BENCHMARKS_WORKLOADS_WORKLOAD_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "benchmarks/workloads/timing.h"
#include "compiler/compiler.h"
#include "harness/java_embedding.h"
#include "runtime/device.h"

namespace sunda::bench {

// Those of Kernels.java and of EverydayKernels.java. Each has a twin in C.
// clang-format off
#define SUNDA_CORE_KERNELS(K) \
  K(saxpy) K(mandelbrot) K(nbody) K(blackScholes) K(matmul) K(convolve) K(spmv) K(monteCarlo) \
  K(dft) K(nearest)
#define SUNDA_EVERYDAY_KERNELS(K) \
  K(grayscale) K(sobel) K(recolour) K(life) K(heat) K(matvec) K(standardize) K(fir) K(search) \
  K(hash) K(collatz) K(primes) K(histogram) K(editDistance) K(haversine) K(newton)
// clang-format on

#define SUNDA_QUOTE(name) #name,
inline constexpr std::string_view kCoreKernels[] = {SUNDA_CORE_KERNELS(SUNDA_QUOTE)};
inline constexpr std::string_view kKernelNames[] = {SUNDA_CORE_KERNELS(SUNDA_QUOTE)
                                                        SUNDA_EVERYDAY_KERNELS(SUNDA_QUOTE)};
#undef SUNDA_QUOTE

// Starts this process's one JVM, with the workloads on its class path.
absl::StatusOr<std::unique_ptr<java::JavaEmbedding>> StartWorkloadJvm();

// The launcher of that JVM, for another process.
absl::StatusOr<std::string> JavaCommand();

class Workload {
 public:
  enum class Size { kFull, kSmall };

  struct RawArray {
    void* elements;
    size_t bytes;
    std::optional<size_t> argument;  // Which one it is, unless it is a row.
    // If it holds the addresses of rows: where those start in the list, which is before it.
    std::optional<size_t> first_row;
  };

  // As a kernel in C takes it.
  struct RawData {
    std::vector<uint64_t> arguments;  // A scalar's bits, or the address of an array's elements.
    std::vector<RawArray> arrays;
  };

  static absl::StatusOr<std::unique_ptr<Workload>> Create(java::JavaEmbedding& java,
                                                          std::string_view kernel, Size size);

  std::string_view name() const { return name_; }
  const Method& kernel() const { return *kernel_; }
  int32_t items() const { return items_; }
  std::span<const Value> arguments() const { return arguments_.values(); }

  // A parallel stream on the JVM.
  Runner OnJvm();
  // The best time of that stream in a new JVM, whose profiles no other kernel has spoiled.
  absl::StatusOr<Seconds> TimeOnOwnJvm();
  // Installs the kernel. The first run compiles it.
  absl::StatusOr<Runner> OnDevice(std::shared_ptr<Device> device);
  // Pins the arrays while `use` runs.
  absl::Status WithRawData(const std::function<absl::Status(const RawData&)>& use);

  // Runs once, and fails unless that leaves the JVM's answer in the outputs.
  absl::Status Check(const Runner& run);

  // From bytecode to the code that a device runs for this workload: specialized to its launch, with
  // its integer arguments as constants.
  absl::StatusOr<CompilationResult> Compile(const Target& target);
  absl::StatusOr<Seconds> TimeCompilation(const Target& target);

 private:
  Workload(java::JavaEmbedding& java, std::string_view name, Size size);

  absl::StatusOr<Value> CallJava(std::string_view method, std::span<const Value> arguments);
  absl::StatusOr<Value> CallJava(const Method& method, std::span<const Value> arguments);

  java::JavaEmbedding& java_;
  std::string_view name_;
  Size size_;
  const Method* kernel_ = nullptr;
  const Method* run_stream_ = nullptr;
  OwnedValues object_;  // The Java side's Workload.
  OwnedValues arguments_;
  std::vector<uint32_t> integer_arguments_;
  int32_t items_ = 0;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_WORKLOADS_WORKLOAD_H_

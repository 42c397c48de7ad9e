// The ten kernels and their data, which Workloads.java defines, as the benchmarks and the demo run
// them. Whoever runs a kernel, Sunda or a peer, works on the same Java arrays.

#ifndef SUNDA_BENCHMARKS_WORKLOADS_WORKLOAD_H_
#define SUNDA_BENCHMARKS_WORKLOADS_WORKLOAD_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "benchmarks/workloads/timing.h"
#include "compiler/compiler.h"
#include "embed/java/java_embedding.h"
#include "runtime/device.h"

namespace sunda::bench {

inline constexpr std::string_view kKernelNames[] = {"saxpy",  "mandelbrot", "nbody", "blackScholes",
                                                    "matmul", "convolve",   "spmv",  "monteCarlo",
                                                    "dft",    "nearest"};

// Starts this process's one JVM, with the workloads on its class path.
absl::StatusOr<std::unique_ptr<java::JavaEmbedding>> StartWorkloadJvm();

class Workload {
 public:
  enum class Size { kFull, kSmall };

  // An argument as a kernel in C takes it.
  struct RawArgument {
    uint64_t bits;       // A scalar's, or the address of an array's elements.
    size_t array_bytes;  // 0 for a scalar.
  };

  static absl::StatusOr<std::unique_ptr<Workload>> Create(java::JavaEmbedding& java,
                                                          std::string_view kernel, Size size);

  std::string_view name() const { return name_; }
  int32_t items() const { return items_; }
  std::span<const Value> arguments() const { return arguments_.values(); }

  // A parallel stream on the JVM.
  Runner OnJvm();
  // Installs the kernel. The first run compiles it.
  absl::StatusOr<Runner> OnDevice(std::shared_ptr<Device> device);
  // Pins the arrays while `use` runs.
  absl::Status WithRawArguments(
      const std::function<absl::Status(std::span<const RawArgument>)>& use);

  // Runs once, and fails unless that leaves the JVM's answer in the outputs.
  absl::Status Check(const Runner& run);

  // The time from bytecode to the code that a device runs for this workload: specialized to its
  // launch, with its integer arguments as constants.
  absl::StatusOr<Seconds> TimeCompilation(const Target& target);

 private:
  Workload(java::JavaEmbedding& java, std::string_view name);

  absl::StatusOr<Value> CallJava(std::string_view method, std::span<const Value> arguments);
  absl::StatusOr<Value> CallJava(const Method& method, std::span<const Value> arguments);

  java::JavaEmbedding& java_;
  std::string_view name_;
  const Method* kernel_ = nullptr;
  const Method* run_stream_ = nullptr;
  OwnedValues object_;  // The Java side's Workload.
  OwnedValues arguments_;
  std::vector<uint32_t> integer_arguments_;
  int32_t items_ = 0;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_WORKLOADS_WORKLOAD_H_

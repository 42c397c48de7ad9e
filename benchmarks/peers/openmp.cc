#include "benchmarks/peers/openmp.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "benchmarks/peers/range_kernels.inc"

namespace sunda::bench {
namespace {

using RawArguments = std::span<const Workload::RawArgument>;

template <typename T>
T LowBytes(uint64_t bits) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

template <typename... Parameters>
void RunRange(void (*kernel)(int, int, Parameters...), int begin, int end, RawArguments arguments) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    kernel(begin, end, LowBytes<Parameters>(arguments[kIndex].bits)...);
  }(std::index_sequence_for<Parameters...>());
}

// About 64 chunks balance the load, and whole vectors in each leave no scalar tail.
template <auto kKernel>
void RunInParallel(int items, RawArguments arguments) {
  const int chunk = (items / 64 / 64 + 1) * 64;
#pragma omp parallel for schedule(dynamic)
  for (int begin = 0; begin < items; begin += chunk) {
    RunRange(kKernel, begin, std::min(begin + chunk, items), arguments);
  }
}

}  // namespace

Runner OnOpenMp(Workload& workload) {
  const std::map<std::string_view, void (*)(int, RawArguments)> kernels = {
      {"saxpy", RunInParallel<saxpy>},   {"mandelbrot", RunInParallel<mandelbrot>},
      {"nbody", RunInParallel<nbody>},   {"blackScholes", RunInParallel<blackScholes>},
      {"matmul", RunInParallel<matmul>}, {"convolve", RunInParallel<convolve>},
      {"spmv", RunInParallel<spmv>},     {"monteCarlo", RunInParallel<monteCarlo>},
      {"dft", RunInParallel<dft>},       {"nearest", RunInParallel<nearest>}};
  return [&workload, run = kernels.at(workload.name())] {
    return workload.WithRawArguments([&](RawArguments arguments) {
      run(workload.items(), arguments);
      return absl::OkStatus();
    });
  };
}

}  // namespace sunda::bench

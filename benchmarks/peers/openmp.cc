#include "benchmarks/peers/openmp.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "base/status.h"
#include "benchmarks/peers/range_kernels.inc"

namespace sunda::bench {
namespace {

using RawArguments = std::span<const uint64_t>;

template <typename T>
T LowBytes(uint64_t bits) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

template <typename... Parameters>
void RunRange(void (*kernel)(int, int, Parameters...), int begin, int end, RawArguments arguments) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    kernel(begin, end, LowBytes<Parameters>(arguments[kIndex])...);
  }(std::index_sequence_for<Parameters...>());
}

// About 64 chunks balance the load, and whole vectors in each leave no scalar tail.
template <typename Kernel>
void RunInParallel(void (*untyped)(), int items, RawArguments arguments) {
  const auto kernel = reinterpret_cast<Kernel>(untyped);
  const int chunk = (items / 64 / 64 + 1) * 64;
#pragma omp parallel for schedule(dynamic)
  for (int begin = 0; begin < items; begin += chunk) {
    RunRange(kernel, begin, std::min(begin + chunk, items), arguments);
  }
}

}  // namespace

absl::StatusOr<Seconds> TimeOnOpenMp(Workload& workload, void (*kernel)()) {
#define SUNDA_ENTRY(name) {#name, RunInParallel<decltype(&(name))>},
  const std::map<std::string_view, decltype(&RunInParallel<void (*)(int, int)>)> kernels = {
      SUNDA_CORE_KERNELS(SUNDA_ENTRY) SUNDA_EVERYDAY_KERNELS(SUNDA_ENTRY)};
#undef SUNDA_ENTRY
  absl::StatusOr<Seconds> time;
  SUNDA_RETURN_IF_ERROR(workload.WithRawData([&](const Workload::RawData& raw) {
    const auto run = kernels.at(workload.name());
    time = Time([&] {
      run(kernel, workload.items(), raw.arguments);
      return absl::OkStatus();
    });
    return time.status();
  }));
  return time;
}

}  // namespace sunda::bench

// The kernels of kernels.ispc, on OpenMP's threads. They are compiled when the benchmarks run,
// because the build does not depend on ISPC.

#ifndef SUNDA_BENCHMARKS_PEERS_ISPC_H_
#define SUNDA_BENCHMARKS_PEERS_ISPC_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/workloads/workload.h"
#include "runtime/gpu/shared_library.h"

namespace sunda::bench {

class IspcKernels {
 public:
  explicit IspcKernels(std::string compiler) : compiler_(std::move(compiler)) {}

  // Tries the kernel at each gang size. Checks the fastest, and returns what times one run of it.
  absl::StatusOr<std::function<absl::StatusOr<Seconds>()>> Fastest(Workload& workload);

 private:
  absl::StatusOr<SharedLibrary> Compile(std::string_view target) const;

  std::string compiler_;
  std::vector<SharedLibrary> libraries_;  // By target, once they are needed.
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_ISPC_H_

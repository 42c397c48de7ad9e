// A peer's kernels, built for each target that the machine has, and run on OpenMP's threads. They
// are compiled when the benchmarks run, because the build depends neither on ISPC nor on the
// machine.

#ifndef SUNDA_BENCHMARKS_PEERS_BUILDS_H_
#define SUNDA_BENCHMARKS_PEERS_BUILDS_H_

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/workloads/workload.h"
#include "runtime/gpu/shared_library.h"

namespace sunda::bench {

class PeerBuilds {
 public:
  // Of the C kernels, and of kernels.ispc.
  static PeerBuilds OfClang(bool has_avx512);
  static PeerBuilds OfIspc(const std::string& compiler, bool has_avx512);

  // Tries the kernel in each build. Checks the fastest, and returns what times one run of it.
  absl::StatusOr<std::function<absl::StatusOr<Seconds>()>> Fastest(Workload& workload);

 private:
  std::vector<std::vector<std::string>> commands_;  // Each makes an object file, given `-o`.
  std::vector<SharedLibrary> libraries_;            // By command, once they are needed.
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_BUILDS_H_

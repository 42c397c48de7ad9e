// The C kernels as clang -O3 vectorizes them, on OpenMP's threads.

#ifndef SUNDA_BENCHMARKS_PEERS_OPENMP_H_
#define SUNDA_BENCHMARKS_PEERS_OPENMP_H_

#include "benchmarks/workloads/workload.h"

namespace sunda::bench {

// Runs it once. Pinning the arrays, which a C program need not do, is not timed. A `substitute`
// runs in place of the C kernel, and has its parameters.
absl::StatusOr<Seconds> TimeOnOpenMp(Workload& workload, void (*substitute)() = nullptr);

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_OPENMP_H_

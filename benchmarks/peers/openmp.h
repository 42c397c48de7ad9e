// Runs a kernel with the parameters of one of the C kernels, on OpenMP's threads.

#ifndef SUNDA_BENCHMARKS_PEERS_OPENMP_H_
#define SUNDA_BENCHMARKS_PEERS_OPENMP_H_

#include "benchmarks/workloads/workload.h"

namespace sunda::bench {

// Runs it once. Pinning the arrays, which a C program need not do, is not timed.
absl::StatusOr<Seconds> TimeOnOpenMp(Workload& workload, void (*kernel)());

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_OPENMP_H_

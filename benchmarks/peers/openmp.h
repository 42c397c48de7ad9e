// The kernels of kernels.inc as clang -O3 vectorizes them, on OpenMP's threads.

#ifndef SUNDA_BENCHMARKS_PEERS_OPENMP_H_
#define SUNDA_BENCHMARKS_PEERS_OPENMP_H_

#include "benchmarks/workloads/workload.h"

namespace sunda::bench {

Runner OnOpenMp(Workload& workload);

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_OPENMP_H_

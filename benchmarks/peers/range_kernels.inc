// The C kernels for a CPU, each as a loop over a range of items.

#include <cmath>

#define DEVICE static inline
#define KERNEL(name, ...)                                 \
  extern "C" void name(int begin, int end, __VA_ARGS__) { \
    _Pragma("omp simd") for (int i = begin; i < end; i++)
#define END }
#include "benchmarks/workloads/everyday_kernels.inc"
#include "benchmarks/workloads/kernels.inc"

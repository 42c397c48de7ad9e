// Lets clang compile kernels.cu with no CUDA toolkit. The math library stays a set of calls.

#include <__clang_cuda_builtin_vars.h>

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __forceinline__ inline __attribute__((always_inline))

#define fabs __builtin_fabs
#define sqrt __builtin_sqrt
#define sqrtf __builtin_sqrtf

#define PURE_FUNCTION __device__ __attribute__((const))
PURE_FUNCTION double exp(double x);
PURE_FUNCTION double log(double x);
PURE_FUNCTION double sin(double x);
PURE_FUNCTION double cos(double x);
PURE_FUNCTION double asin(double x);

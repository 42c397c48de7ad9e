// Lets clang's code for kernels.cu run with no CUDA toolkit. In place of libdevice there are plain
// series, good for moderate arguments; they are not inlined, so the PTX has calls.

#include "no_toolkit.cuh"

__device__ __attribute__((noinline)) inline double exp(double x) {
  double sum = 1;
  for (int k = 60; k > 0; --k) sum = 1 + sum * fabs(x) / k;
  return x < 0 ? 1 / sum : sum;
}

__device__ __attribute__((noinline)) inline double log(double x) {
  const double z = (x - 1) / (x + 1);
  double sum = 0;
  for (int k = 61; k > 0; k -= 2) sum = 1.0 / k + sum * z * z;
  return 2 * z * sum;
}

__device__ __attribute__((noinline)) inline double sin(double x) {
  x -= 6.283185307179586 * __builtin_rint(x / 6.283185307179586);
  double sum = 1;
  for (int k = 30; k > 0; k -= 2) sum = 1 - sum * x * x / (k * (k + 1));
  return x * sum;
}

__device__ __attribute__((noinline)) inline double cos(double x) {
  return sin(x + 1.5707963267948966);
}

__device__ __attribute__((noinline)) inline double asin(double x) {
  double angle = x;
  for (int k = 0; k < 30; ++k) angle -= (sin(angle) - x) / cos(angle);
  return angle;
}

#include "kernels.cu"
// After the macros.
#include "everyday_kernels.inc"

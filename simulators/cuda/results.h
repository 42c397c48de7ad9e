// The results that the simulator knows, with NVIDIA's names and values. A test compares them with
// cuda.h where that exists.

#ifndef SUNDA_SIMULATORS_CUDA_RESULTS_H_
#define SUNDA_SIMULATORS_CUDA_RESULTS_H_

#define SUNDA_CUDA_RESULTS(X)                                                     \
  X(CUDA_SUCCESS, 0, "no error")                                                  \
  X(CUDA_ERROR_INVALID_VALUE, 1, "an argument is invalid")                        \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2, "the device is out of memory")                   \
  X(CUDA_ERROR_NOT_INITIALIZED, 3, "cuInit has not been called")                  \
  X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46, "the device is taken")                     \
  X(CUDA_ERROR_NO_DEVICE, 100, "there is no device")                              \
  X(CUDA_ERROR_INVALID_DEVICE, 101, "there is no such device")                    \
  X(CUDA_ERROR_INVALID_CONTEXT, 201, "the thread has no valid context")           \
  X(CUDA_ERROR_INVALID_PTX, 218, "the PTX was rejected")                          \
  X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221, "the driver has no PTX compiler")     \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222, "the PTX is newer than the driver")  \
  X(CUDA_ERROR_INVALID_HANDLE, 400, "a handle is invalid")                        \
  X(CUDA_ERROR_NOT_FOUND, 500, "the name was not found")                          \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700, "a kernel accessed an illegal address")      \
  X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701, "a launch asked for too much")       \
  X(CUDA_ERROR_LAUNCH_TIMEOUT, 702, "a kernel ran too long")                      \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709, "the context has been destroyed")       \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716, "a kernel accessed a misaligned address") \
  X(CUDA_ERROR_LAUNCH_FAILED, 719, "a kernel failed")                             \
  X(CUDA_ERROR_NOT_SUPPORTED, 801, "the simulator does not support the request")  \
  X(CUDA_ERROR_UNKNOWN, 999, "an unknown error")

#endif  // SUNDA_SIMULATORS_CUDA_RESULTS_H_

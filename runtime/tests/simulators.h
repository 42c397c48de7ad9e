// What the simulators tell a test, and what it tells them.

#ifndef SUNDA_RUNTIME_TESTS_SIMULATORS_H_
#define SUNDA_RUNTIME_TESTS_SIMULATORS_H_

#include "base/check.h"
#include "runtime/gpu/shared_library.h"
#include "simulators/cuda/inspect.h"
#include "simulators/hsa/inspect.h"

namespace sunda {

inline constexpr char kCudaSimulator[] = "libsunda_cuda_sim.so";
inline constexpr char kHsaSimulator[] = "libsunda_hsa_sim.so";

template <typename Function>
Function* FunctionOf(const char* library, const char* name) {
  Function* function = nullptr;
  SUNDA_CHECK(SharedLibrary::Open(library).value().Find(name, function).ok());
  return function;
}

inline SundaCudaSimUsage CudaUsage() {
  SundaCudaSimUsage usage;
  FunctionOf<decltype(sunda_cuda_sim_inspect)>(kCudaSimulator, "sunda_cuda_sim_inspect")(&usage);
  return usage;
}

inline SundaHsaSimUsage HsaUsage() {
  SundaHsaSimUsage usage;
  FunctionOf<decltype(sunda_hsa_sim_inspect)>(kHsaSimulator, "sunda_hsa_sim_inspect")(&usage);
  return usage;
}

}  // namespace sunda

#endif  // SUNDA_RUNTIME_TESTS_SIMULATORS_H_

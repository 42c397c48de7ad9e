// What the stand-in libcuda exports beyond the Driver API, so that a test can make calls fail and
// see what a client left behind. Look them up with dlsym.

#ifndef SUNDA_SIMULATORS_CUDA_INSPECT_H_
#define SUNDA_SIMULATORS_CUDA_INSPECT_H_

#include <cstdint>

extern "C" {

struct SundaCudaSimUsage {
  int64_t context_retains;
  int64_t allocations;
  int64_t allocated_bytes;
  int64_t modules;
  int64_t events;
  // Allocations, modules, events and streams that were still live when the context's last retain
  // was released, since the library was loaded. The release reclaims them, as NVIDIA's driver does,
  // but they would have leaked had another library in the process shared the context.
  int64_t abandoned;
  int64_t launches;             // Since the library was loaded.
  int64_t pushed_contexts;      // On the calling thread.
  const char* failed_function;  // Whose call the plan has failed, or null.
};

// Needs neither cuInit nor a context.
void sunda_cuda_sim_inspect(SundaCudaSimUsage* usage);

// Replaces the plan, which at first is that of the variable SUNDA_CUDA_SIM_FAULTS. See
// simulators/fault_plan.h. Returns false if the text is no plan.
bool sunda_cuda_sim_plan_faults(const char* plan);

}  // extern "C"

#endif  // SUNDA_SIMULATORS_CUDA_INSPECT_H_

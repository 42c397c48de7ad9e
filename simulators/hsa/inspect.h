// What the stand-in libhsa-runtime64 exports beyond the HSA API, so that a test can make calls fail
// and see what a client left behind. Look them up with dlsym.

#ifndef SUNDA_SIMULATORS_HSA_INSPECT_H_
#define SUNDA_SIMULATORS_HSA_INSPECT_H_

#include <cstdint>

extern "C" {

struct SundaHsaSimUsage {
  int64_t references;  // Calls of hsa_init that no hsa_shut_down has matched.
  int64_t objects;     // Allocations, signals, queues, programs, code objects and executables.
  const char* failed_function;  // Whose call the plan has failed, or null.

  // The rest count from when the library was loaded.

  // Objects that were live at the last hsa_shut_down. It reclaims them, as a real runtime does, but
  // they would have leaked had another library in the process been using HSA.
  int64_t abandoned;
  int64_t misuses;  // Bad packets, and calls whose effect the API leaves undefined.
  int64_t dispatches;
};

// Needs no hsa_init.
void sunda_hsa_sim_inspect(SundaHsaSimUsage* usage);

// Replaces the plan, which at first is that of the variable SUNDA_HSA_SIM_FAULTS. See
// simulators/fault_plan.h. Returns false if the text is no plan.
//
// Running a packet counts as a call of "dispatch", which fails half way through the grid. If a
// store to a signal or to a write index is to fail, the queues report the error just before it.
bool sunda_hsa_sim_plan_faults(const char* plan);

}  // extern "C"

#endif  // SUNDA_SIMULATORS_HSA_INSPECT_H_

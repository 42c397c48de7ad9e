// What the stand-in libhsa-runtime64 exports beyond the HSA API, so that a test can see what a
// client left behind. Look it up with dlsym(library, "sunda_hsa_sim_inspect").

#ifndef SUNDA_SIMULATORS_HSA_INSPECT_H_
#define SUNDA_SIMULATORS_HSA_INSPECT_H_

#include <cstdint>

extern "C" {

struct SundaHsaSimUsage {
  int64_t references;  // Calls of hsa_init that no hsa_shut_down has matched.
  int64_t objects;     // Allocations, signals, queues, programs, code objects and executables.

  // The rest count from when the library was loaded.

  // Objects that were live at the last hsa_shut_down. It reclaims them, as a real runtime does, but
  // they would have leaked had another library in the process been using HSA.
  int64_t abandoned;
  int64_t misuses;  // Bad packets, and bad calls of functions that cannot return a status.
  int64_t dispatches;
};

// Needs no hsa_init.
void sunda_hsa_sim_inspect(SundaHsaSimUsage* usage);

}  // extern "C"

#endif  // SUNDA_SIMULATORS_HSA_INSPECT_H_

// What makes an AQL packet fit to run.

#ifndef SUNDA_SIMULATORS_HSA_PACKET_H_
#define SUNDA_SIMULATORS_HSA_PACKET_H_

#include <hsa/hsa.h>

#include "simulators/hsa/runtime.h"

namespace sunda::hsa_sim {

// Says what is wrong with the packet, or returns null. The caller holds the runtime's lock.
const char* FindMistake(const Runtime& runtime, const hsa_kernel_dispatch_packet_t& packet);

}  // namespace sunda::hsa_sim

#endif  // SUNDA_SIMULATORS_HSA_PACKET_H_

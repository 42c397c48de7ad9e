// Turns BRIG into host code with gccbrig, and runs that code.

#ifndef SUNDA_SIMULATORS_HSA_FINALIZER_H_
#define SUNDA_SIMULATORS_HSA_FINALIZER_H_

#include <hsa/hsa.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"

namespace sunda::hsa_sim {

inline constexpr char kFinalizerTool[] = "gccbrig-11";

struct Kernel {
  // Runs the whole grid on this thread. Every call has its own group and private segments, so calls
  // may overlap.
  void Run(hsa_kernel_dispatch_packet_t packet, uint64_t packet_id) const;

  std::shared_ptr<void> library;  // Keeps the code loaded.
  void* entry;
  uint32_t group_bytes;
  uint32_t private_bytes;
  uint32_t kernarg_bytes;
  uint32_t kernarg_alignment;
};

// By symbol name, such as "&saxpy".
using CodeObject = std::map<std::string, Kernel>;

absl::StatusOr<CodeObject> Finalize(std::span<const std::string> brig_modules);

}  // namespace sunda::hsa_sim

#endif  // SUNDA_SIMULATORS_HSA_FINALIZER_H_

#include "simulators/hsa/runtime.h"

#include <cstdio>

namespace sunda::hsa_sim {

Runtime& Runtime::Get() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

int64_t Runtime::CountObjects() const {
  // Each queue counts through its doorbell.
  return static_cast<int64_t>(allocations.size() + signals.size() + programs.size() +
                              code_objects.size() + executables.size());
}

void Runtime::Complain(std::string_view mistake) {
  ++usage.misuses;
  std::fprintf(stderr, "hsa-sim: %.*s\n", static_cast<int>(mistake.size()), mistake.data());
}

}  // namespace sunda::hsa_sim

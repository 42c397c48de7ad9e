// NVIDIA's and the HSA Foundation's assemblers, as judges of our text.

#ifndef SUNDA_TESTS_GPU_ASSEMBLERS_H_
#define SUNDA_TESTS_GPU_ASSEMBLERS_H_

#include <string>

#include "absl/status/statusor.h"

namespace sunda {

inline constexpr int kTestedSms[] = {75, 80, 86, 89, 90, 100, 120};

// ptxas comes with the CUDA toolkit, which a machine need not have.
bool HasPtxas();
// Any warning is an error. Returns the report of registers and spills.
absl::StatusOr<std::string> RunPtxas(const std::string& ptx, int sm);
absl::Status RunHsailAsm(const std::string& hsail);

}  // namespace sunda

#endif  // SUNDA_TESTS_GPU_ASSEMBLERS_H_

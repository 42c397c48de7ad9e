// The back end for the host: x86-64 with AVX2, FMA and BMI2. Work items run in lanes.

#ifndef SUNDA_BACKENDS_AMD64_AMD64_H_
#define SUNDA_BACKENDS_AMD64_AMD64_H_

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "graph/capabilities.h"
#include "graph/graph.h"
#include "lir/kernel_interface.h"
#include "phases/prologue_builder.h"

namespace sunda::amd64 {

inline constexpr Capabilities kCapabilities = {.mul_high = true};

struct Kernel {
  std::string name;
  std::string code;
  size_t instruction_bytes = 0;  // Constants follow.
  KernelInterface interface;
};

// Calls `finished` with the name of each stage.
absl::StatusOr<Kernel> Generate(const StructuredGraph& graph, int dimensions,
                                PrologueBuilder& prologue,
                                const std::function<void(std::string_view)>& finished);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_AMD64_H_

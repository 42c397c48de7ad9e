// The back end for the host: x86-64 with AVX2, FMA and BMI2. Work items run in lanes.

#ifndef SUNDA_BACKENDS_AMD64_AMD64_H_
#define SUNDA_BACKENDS_AMD64_AMD64_H_

#include <functional>
#include <string>
#include <string_view>

#include "abi/kernel_interface.h"
#include "absl/status/statusor.h"
#include "backends/amd64/level.h"
#include "graph/capabilities.h"
#include "graph/graph.h"
#include "lir/emit/code_mark.h"
#include "lir/lir.h"
#include "phases/launch/prologue_builder.h"

namespace sunda::amd64 {

constexpr Capabilities CapabilitiesOf(Level /*level*/) {
  return {.pop_count = true, .mul_high = true, .calls_routines = true};
}

struct Kernel {
  std::string name;
  std::string code;
  size_t instruction_bytes = 0;  // Constants follow.
  KernelInterface interface;
};

// Gets the name of each stage as it ends, and the function that it made, if any.
using StageCallback = std::function<void(std::string_view, const lir::Function*)>;

// One call of the kernel is expected to get at most `row_length` items. `marks` may be null.
absl::StatusOr<Kernel> Generate(const StructuredGraph& graph, Level level, int dimensions,
                                int32_t row_length, PrologueBuilder& prologue,
                                const StageCallback& finished, lir::CodeMarks* marks);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_AMD64_H_

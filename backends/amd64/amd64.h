// The back end for the host: x86-64 with AVX2 or AVX-512. Work items run in lanes.

#ifndef SUNDA_BACKENDS_AMD64_AMD64_H_
#define SUNDA_BACKENDS_AMD64_AMD64_H_

#include <functional>
#include <optional>
#include <string_view>

#include "backends/amd64/emit/emitter.h"
#include "backends/amd64/level.h"
#include "graph/capabilities.h"
#include "lir/emit/code_mark.h"
#include "lir/lir.h"

namespace sunda::amd64 {

constexpr Capabilities CapabilitiesOf(Level level) {
  return {.pop_count = true,
          .zero_counts = InstructionSetOf(level).has_bit_counts,
          .mul_high = true,
          .calls_routines = true};
}

// Gets the name of each stage as it ends, and the function that it made, if any.
using StageCallback = std::function<void(std::string_view, const lir::Function*)>;

// Gives nothing if the function spills more than kMaxSpillBytes. `marks` may be null.
std::optional<Code> Generate(const lir::Function& function, Level level,
                             const StageCallback& finished, lir::CodeMarks* marks);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_AMD64_H_

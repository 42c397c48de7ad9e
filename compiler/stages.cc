#include "compiler/stages.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/amd64/description.h"
#include "backends/amd64/emit/emitter.h"
#include "backends/amd64/select/selection.h"
#include "backends/hsail/hsail.h"
#include "backends/ptx/ptx.h"
#include "base/check.h"
#include "base/status.h"
#include "compiler/refusals.h"
#include "lir/allocate/coalesce.h"
#include "lir/lower/lower.h"

namespace sunda {
namespace {

amd64::MachineFunction& MachineOf(Generation& generation) {
  if (!generation.machine) SUNDA_UNREACHABLE();
  return *generation.machine;
}

}  // namespace

absl::Status LowerToLir(Generation& generation) {
  Compilation& compilation = generation.compilation;
  const lir::LoweringOptions options{.dimensions = compilation.dimensions,
                                     .is_gpu = !compilation.takes_spans,
                                     .lanes = compilation.lanes};
  SUNDA_ASSIGN_OR_RETURN(lir::LoweredKernel kernel,
                         lir::Lower(generation.graph, options, compilation.prologue));
  generation.result.entry = kernel.function.name;
  generation.result.kernel = std::move(kernel.interface);
  generation.lowered = std::move(kernel.function);
  return absl::OkStatus();
}

absl::Status SelectInstructions(Generation& generation) {
  generation.machine.emplace(
      amd64::SelectInstructions(generation.lowered, generation.target.level));
  return absl::OkStatus();
}

absl::Status CoalesceMoves(Generation& generation) {
  lir::CoalesceMoves(MachineOf(generation).function);
  return absl::OkStatus();
}

absl::Status AllocateRegisters(Generation& generation) {
  generation.allocation = amd64::AllocateRegisters(MachineOf(generation));
  if (generation.allocation.spill_bytes <= amd64::kMaxSpillBytes) return absl::OkStatus();
  return RefuseExcess(generation.graph, absl::StrCat("needs more than ", amd64::kMaxSpillBytes,
                                                     " bytes of stack for its values"));
}

absl::Status EmitCode(Generation& generation) {
  CompilationResult& result = generation.result;
  switch (generation.target.architecture) {
    case Architecture::kPtx:
      result.code = ptx::Emit(generation.lowered, generation.target.sm, generation.marks);
      break;
    case Architecture::kHsail:
      result.code = hsail::Emit(generation.lowered, generation.marks);
      break;
    case Architecture::kAmd64: {
      amd64::Code code =
          amd64::Emit(MachineOf(generation), generation.allocation, generation.marks);
      result.code = std::move(code.bytes);
      result.instruction_bytes = code.instruction_bytes;
      result.kernel.safepoints = std::move(code.safepoints);
      break;
    }
  }
  return absl::OkStatus();
}

Capabilities CapabilitiesOf(const Target& target) {
  if (target.architecture == Architecture::kAmd64) return amd64::CapabilitiesOf(target.level);
  return target.architecture == Architecture::kPtx ? ptx::kCapabilities : hsail::kCapabilities;
}

const VectorUnit& VectorUnitOf(const Target& target) { return amd64::VectorUnitOf(target.level); }

}  // namespace sunda

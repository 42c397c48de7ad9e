// The passes below the graph. They are the only code that knows which back end a target has.

#ifndef SUNDA_COMPILER_STAGES_H_
#define SUNDA_COMPILER_STAGES_H_

#include <optional>

#include "absl/status/status.h"
#include "backends/amd64/machine_function.h"
#include "compiler/compiler.h"
#include "graph/capabilities.h"
#include "graph/graph.h"
#include "graph/vector_unit.h"
#include "lir/allocate/linear_scan.h"
#include "lir/emit/code_mark.h"
#include "lir/lir.h"
#include "phases/compilation.h"

namespace sunda {

// What one stage hands to the next.
struct Generation {
  const lir::Function& function() const { return machine ? machine->function : lowered; }

  const StructuredGraph& graph;
  const Target& target;
  Compilation& compilation;
  CompilationResult& result;
  lir::CodeMarks* marks;  // May be null.

  lir::Function lowered;
  std::optional<amd64::MachineFunction> machine;
  lir::Allocation allocation;
};

// A kernel that is past a limit of the target gives kResourceExhausted.
using StageFunction = absl::Status(Generation&);

StageFunction LowerToLir;
StageFunction SelectInstructions;
StageFunction CoalesceMoves;
StageFunction AllocateRegisters;
StageFunction EmitCode;

Capabilities CapabilitiesOf(const Target& target);
const VectorUnit& VectorUnitOf(const Target& target);

}  // namespace sunda

#endif  // SUNDA_COMPILER_STAGES_H_

// Gives a machine function its registers and turns it into bytes.

#ifndef SUNDA_BACKENDS_AMD64_EMIT_EMITTER_H_
#define SUNDA_BACKENDS_AMD64_EMIT_EMITTER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/amd64/machine_function.h"
#include "lir/allocate/linear_scan.h"
#include "lir/emit/code_mark.h"

namespace sunda::amd64 {

// Kernels run on their callers' threads, whose stacks may be small.
inline constexpr uint32_t kMaxSpillBytes = 128 * 1024;

struct Code {
  std::string bytes;
  size_t instruction_bytes = 0;                   // Constants follow.
  std::vector<std::vector<uint32_t>> safepoints;  // As in KernelInterface.
};

// Adds spill code to the function.
lir::Allocation AllocateRegisters(MachineFunction& machine);

// The allocation must be within kMaxSpillBytes. `marks` may be null.
Code Emit(MachineFunction& machine, const lir::Allocation& allocation, lir::CodeMarks* marks);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_EMIT_EMITTER_H_

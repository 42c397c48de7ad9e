// Checks that a function is well formed. The invariants:
//
// Blocks
//  - The blocks tile the code in order. Each ends in its one Jump, Branch or Return, and has the
//    successors that this calls for. None is block 0.
// Registers
//  - Each that is named exists. No constant is written.
//  - On every path to a read, the register has been written, unless it lives in a spill slot.
//  - Only a register with one lane has a stride.
// Types, but for a back end's own opcodes
//  - Arithmetic has the types and lanes that the graph's op table gives it. Both sides of a Move
//    have one type and count of lanes.
//  - An access has an i64 base, an i32 index, and a value that its kind can hold. Its base and
//    index have one lane or as many as the value, and its mask has as many.

#ifndef SUNDA_LIR_VERIFIER_H_
#define SUNDA_LIR_VERIFIER_H_

#include "absl/status/status.h"
#include "lir/allocate/linear_scan.h"
#include "lir/lir.h"

namespace sunda::lir {

// The first violation, as kInternal. `allocation` is empty until registers have been allocated.
absl::Status Verify(const Function& function, const Allocation& allocation = {});

}  // namespace sunda::lir

#endif  // SUNDA_LIR_VERIFIER_H_

// The order in which a back end writes blocks, and the jumps that this order leaves.
//
// Cold blocks go last, a block that only jumps is bypassed, and a block falls through to the next
// where it can. A loop's short test is repeated at its bottom, which saves a jump and is the only
// form of loop that ptxas reliably unrolls, provided that the branch is not negated.

#ifndef SUNDA_LIR_EMIT_BLOCK_LAYOUT_H_
#define SUNDA_LIR_EMIT_BLOCK_LAYOUT_H_

#include <vector>

#include "lir/lir.h"

namespace sunda::lir {

// After its other instructions, the block branches and then jumps. Either may be absent.
struct PlacedBlock {
  BlockId id;
  BlockId repeated = kNoBlock;  // A loop's header, whose code stands in for the jump back to it.
  bool is_target = false;       // Of some branch or jump.
  bool branch_if = true;        // The value of the block's condition that takes the branch.
  // Set if the comparison just before the branch is to be written as its Opposite.
  bool has_opposite_test = false;
  BlockId branch = kNoBlock;
  BlockId jump = kNoBlock;

  // The block whose terminator ends this one.
  BlockId last() const { return repeated == kNoBlock ? id : repeated; }
};

std::vector<PlacedBlock> LayOutBlocks(const Function& function);

// For a Lt or Le of integers.
Instruction Opposite(Instruction comparison);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_EMIT_BLOCK_LAYOUT_H_

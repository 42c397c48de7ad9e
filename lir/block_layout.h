// The order in which a text assembler writes blocks, and the jumps that this order leaves.
//
// Cold blocks go last, a block that only jumps is bypassed, and a block falls through to the next
// where it can.

#ifndef SUNDA_LIR_BLOCK_LAYOUT_H_
#define SUNDA_LIR_BLOCK_LAYOUT_H_

#include <vector>

#include "lir/lir.h"

namespace sunda::lir {

// After its other instructions, the block branches and then jumps. Either may be absent.
struct PlacedBlock {
  BlockId id;
  bool is_target = false;  // Of some branch or jump.
  bool branch_if = true;   // The value of the block's condition that takes the branch.
  BlockId branch = kNoBlock;
  BlockId jump = kNoBlock;
};

std::vector<PlacedBlock> LayOutBlocks(const Function& function);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_BLOCK_LAYOUT_H_

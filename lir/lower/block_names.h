// Names for blocks that are jumped to before they are written.

#ifndef SUNDA_LIR_LOWER_BLOCK_NAMES_H_
#define SUNDA_LIR_LOWER_BLOCK_NAMES_H_

#include <cstdint>
#include <vector>

#include "lir/function_writer.h"

namespace sunda::lir {

class BlockNames {
 public:
  // The names below `reserved` exist from the start.
  explicit BlockNames(FunctionWriter& out, size_t reserved = 0)
      : out_(out), blocks_(reserved, kNoBlock) {}

  BlockId New() {
    blocks_.push_back(kNoBlock);
    return static_cast<BlockId>(blocks_.size() - 1);
  }
  void Begin(BlockId name, uint32_t loop_depth = 0, bool is_cold = false) {
    blocks_[name] = out_.BeginBlock(loop_depth, is_cold);
  }

  // Replaces every name in the function by its block's number.
  void Resolve() {
    const auto resolve = [&](BlockId& name) { name = name == kNoBlock ? kNoBlock : blocks_[name]; };
    for (Block& block : out_.function().blocks) {
      for (BlockId& successor : block.successors) resolve(successor);
    }
  }

 private:
  FunctionWriter& out_;
  std::vector<BlockId> blocks_;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_BLOCK_NAMES_H_

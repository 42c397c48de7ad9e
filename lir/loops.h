#ifndef SUNDA_LIR_LOOPS_H_
#define SUNDA_LIR_LOOPS_H_

#include <utility>
#include <vector>

#include "lir/lir.h"

namespace sunda::lir {

struct LoopBounds {
  BlockId header;
  BlockId latch;  // It ends in the one jump back.
};

// In order. `item` is as lir/lower.h makes it.
inline std::vector<LoopBounds> InnermostLoops(const Function& item) {
  std::vector<LoopBounds> loops;
  BlockId last_latch = 0;
  for (BlockId latch = 1; latch < item.blocks.size(); ++latch) {
    const BlockId header = item.blocks[latch].successors[0];
    if (header <= latch && std::exchange(last_latch, latch) < header)
      loops.push_back({header, latch});
  }
  return loops;
}

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOOPS_H_

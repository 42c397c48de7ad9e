// Finds the loops of an item as lir/lower/lower.h makes it. A loop is entered from the block before
// it.

#ifndef SUNDA_LIR_LOOPS_H_
#define SUNDA_LIR_LOOPS_H_

#include <optional>
#include <span>
#include <vector>

#include "lir/function_writer.h"
#include "lir/lir.h"

namespace sunda::lir {

struct LoopBounds {
  BlockId header;
  BlockId latch;  // It ends in the one jump back.
};

// Its header only tests an i32 that goes up by one, and sets the Phis of the block after the loop.
struct CountedLoop : LoopBounds {
  Reg counter;
  // The header does not end the loop while the counter is below it. It is from outside, or is a
  // Phi that the loop does not change.
  Reg bound;
  bool body_reads_test;
};

// Each in the order of their latches.
std::vector<LoopBounds> AllLoops(const Function& item);
std::vector<LoopBounds> InnermostLoops(const Function& item);

std::optional<CountedLoop> MatchCounter(const Function& item, LoopBounds loop);

// The i32 below which a value stays below `bound` when `reach` is added. It is at least `lowest`.
Reg EmitLimit(FunctionWriter& out, Reg bound, int32_t reach, int32_t lowest = INT32_MIN);

inline std::span<const Instruction> CodeOf(const Function& item, BlockId first, BlockId last) {
  return {item.code.data() + item.blocks[first].begin, item.code.data() + item.blocks[last].end};
}

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOOPS_H_

// What happens when consecutive work items run side by side in lanes: which values the lanes share,
// and which blocks they may be waiting at.
//
// Lanes that part ways take turns. The lowest block that has lanes runs next, and since the blocks
// are in order, lanes meet again at the first block that they have in common. The blocks that may
// have lanes waiting while a given one runs are known beforehand. Where there are none, branches
// stay branches and nothing is masked (Moll and Hack, "Partial Control-Flow Linearization", PLDI
// 2018).
//
// Until the items have stored anything they can still be started again by more general code. Up to
// there the analysis may speculate that they are not at an edge: that `x < width` has one outcome
// in all lanes, or that `max(x - 1, 0)` clamps in none.

#ifndef SUNDA_LIR_LANE_ANALYSIS_H_
#define SUNDA_LIR_LANE_ANALYSIS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lir/lir.h"
#include "lir/loops.h"
#include "lir/stride.h"

namespace sunda::lir {

class LaneAnalysis {
 public:
  // `item` is as lir/lower/lower.h makes it for the CPU. If a header is given as `refilled`, the
  // lanes have any items, and some wait there from the start, part of the way through that loop.
  LaneAnalysis(const Function& item, bool has_lanes, bool speculate, BlockId refilled = kNoBlock);
  static LaneAnalysis OfFastBody(const Function& item) {
    return {item, /*has_lanes=*/true, /*speculate=*/true};
  }

  const Function& item() const { return item_; }
  // False if the control flow is too tangled to be worth running in lanes, or if an item may wait
  // for another, which in the same vector would never get its turn.
  bool succeeded() const { return succeeded_; }
  // The fast body takes a block to have all lanes if none wait elsewhere. So no lane may return
  // while others wait, and an exit that follows a store must be a check that all lanes can leave
  // at.
  bool has_fast_body() const;
  bool ends_after_store(BlockId block) const { return blocks_[block].ends_after_store(); }
  // The outermost loops that lanes may leave in different iterations.
  std::vector<LoopBounds> FindUnevenLoops() const;

  // Blocks from this one on are exits, which run as soon as a lane takes them.
  BlockId first_exit() const { return first_exit_; }
  // Ascending. A block's own lanes are not counted.
  std::span<const BlockId> waiting(BlockId block) const { return blocks_[block].waiting; }

  // An exit's atomic add is made once, for all the lanes that leave.
  bool IsAddOfEachLane(const Instruction& instruction, BlockId block) const {
    return instruction.opcode == Opcode::kAtomicAdd && has_lanes_ && block < first_exit_;
  }

  // As the register is where it is defined.
  Stride stride(Reg reg) const { return values_[reg].stride; }
  // As `block` sees it.
  Stride stride(Reg reg, BlockId block) const {
    return LoopLeftUnevenly(reg, block) != kNoBlock ? kVarying : stride(reg);
  }
  bool is_speculated(Reg reg) const { return values_[reg].is_speculated; }

  // If lanes may get to `block` from different iterations of a loop that defines the register, the
  // outermost such loop's header. The blocks before a refilled loop count as a loop from block 1.
  BlockId LoopLeftUnevenly(Reg reg, BlockId block) const;

 private:
  static constexpr Stride kUnknown = INT32_MAX;

  struct ValueInfo {
    Stride stride = kUnknown;
    bool is_speculated = false;
    bool decides_loop_exit = false;
    BlockId block = 0;
  };

  struct BlockInfo {
    std::vector<BlockId> waiting;
    BlockId loop = kNoBlock;            // The innermost one's header.
    BlockId latch = kNoBlock;           // Of a header.
    BlockId exit_from = kNoBlock;       // Of an exit.
    bool is_left_unevenly = false;      // Of a header.
    uint32_t first_store = UINT32_MAX;  // Its index in the code.
    bool follows_store = false;         // Some lane may have stored before the block runs.

    bool ends_after_store() const { return follows_store || first_store != UINT32_MAX; }
  };

  void FindLoops();
  void FindDefinitions();
  bool Contains(BlockId header, BlockId block) const {
    return header <= block && block <= blocks_[header].latch;
  }
  void VisitInstruction(uint32_t index, BlockId block);
  Stride StrideOfResult(const Instruction& instruction, BlockId block) const;
  Stride SpeculatedStride(const Instruction& instruction, BlockId block) const;
  void VisitEdges(BlockId block);
  void Transfer(BlockId from, BlockId first, BlockId second);

  const Function& item_;
  const bool has_lanes_;
  const bool speculate_;
  const BlockId refilled_;
  BlockId first_exit_ = 0;
  std::vector<ValueInfo> values_;
  std::vector<BlockInfo> blocks_;
  std::vector<BlockId> scratch_;
  bool any_loop_is_left_unevenly_ = false;
  bool changed_ = false;
  bool succeeded_ = true;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LANE_ANALYSIS_H_

// Writes one body of lir/lanes.h: the item's blocks, with lanes taking turns as lir/lane_analysis.h
// says.
//
// One mask holds the running lanes, and each block that lanes wait at has another. A block runs
// only if it has a lane, so a uniform access in it is always one that some item makes.

#ifndef SUNDA_LIR_LANE_BODY_H_
#define SUNDA_LIR_LANE_BODY_H_

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lane_values.h"
#include "lir/lanes.h"

namespace sunda::lir {

class LaneBody {
 public:
  struct Surroundings {
    Reg x;             // The first lane's index.
    Reg end = kNoReg;  // If given, the lanes from this index on are idle.
    BlockId done;      // Where to go when all lanes have finished.
    // If given, where to go in place of a failed speculation, or of an exit before any store.
    BlockId give_up = kNoBlock;
    uint32_t loop_depth = 0;
    Refill refill;
    Reg idleness =
        kNoReg;  // Gets, now and then, how many lanes short of `refill.sparse_lanes` run.
  };

  LaneBody(const LaneAnalysis& analysis, int lanes, FunctionWriter& out, BlockNames& names);

  // This belongs before the loop.
  void EmitSetup();
  // Goes on from the open block, and leaves none open.
  void Emit(const Surroundings& surroundings);
  // In place of Emit, for an analysis with a refilled loop. There is an item before `end`. It
  // advances `x` past the items that it has run.
  void EmitRefilling(const Surroundings& surroundings);

 private:
  using Blocks = std::span<const BlockId>;

  struct Entries {
    BlockId block;
    BlockId unless_empty = kNoBlock;  // Skips the block if the mask is empty.
    Reg waiting_lanes = kNoReg;
  };

  bool IsFull(BlockId block) const {
    return around_.end == kNoReg && analysis_.waiting(block).empty();
  }
  Reg MaskIn(BlockId block) const { return IsFull(block) ? kNoReg : mask_; }
  Reg WaitingLanes(BlockId block);
  Reg LanesWhere(Reg mask, Reg condition, bool outcome);
  Reg AnyLane(Reg mask) { return out_.Compute(Opcode::kAnyLane, Type::kBool, mask); }
  void Begin(BlockId name, bool is_cold = false) { names_.Begin(name, depth_, is_cold); }

  Reg CountOf(Reg mask) { return out_.Compute(Opcode::kCountLanes, Type::kI32, mask); }
  Reg Int(int64_t value) { return out_.Constant(Type::kI32, value); }
  Reg AllLanes() { return values_.LaneConstant(Type::kBool, Value::Bool(true)); }
  Reg NoLanes() { return values_.LaneConstant(Type::kBool, Value::Bool(false)); }

  void EmitBlocks();
  void EmitBlock(BlockId block);
  void EmitSample(BlockId latch);
  void EmitInstructions(BlockId block, Reg mask);
  void Speculate(const Instruction& instruction, BlockId block, Reg mask);
  int32_t ReachOf(Reg ascending) const { return analysis_.stride(ascending) * (lanes_ - 1); }
  void Require(Reg condition, bool outcome);

  void EmitBranch(BlockId block, Reg condition);
  void EmitGuard(BlockId block, Reg condition);
  void Wait(Blocks waiting, BlockId block, Reg lanes);
  void Transfer(Blocks waiting, BlockId target, Reg lanes, bool may_be_empty);

  const Function& item_;
  const LaneAnalysis& analysis_;
  FunctionWriter& out_;
  BlockNames& names_;
  const int lanes_;
  LaneValues values_;
  const Reg mask_;
  Surroundings around_{};
  uint32_t depth_ = 0;
  Reg indices_ = kNoReg;       // Of the items.
  Reg until_sample_ = kNoReg;  // Trips of the loop that may be refilled.
  Reg parked_ = kNoReg;        // The lanes that wait for others to be refilled.
  std::vector<Entries> entries_;
  std::map<Reg, Reg> limits_;  // By a guard's condition: see EmitSetup.
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LANE_BODY_H_

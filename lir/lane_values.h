// The registers and straight-line code of one body of lir/lanes.h. lir/lane_body.h adds its control
// flow.

#ifndef SUNDA_LIR_LANE_VALUES_H_
#define SUNDA_LIR_LANE_VALUES_H_

#include <cstdint>
#include <vector>

#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lir.h"

namespace sunda::lir {

class LaneValues {
 public:
  // The output must start with the item's registers: constants and those of block 0 are shared.
  LaneValues(const Function& item, const LaneAnalysis& analysis, int lanes, FunctionWriter& out);

  // Broadcasts what block 0 computed. This belongs before the loop.
  void EmitSetup();
  // These two and Copy take the mask of the running lanes, or kNoReg for all.
  void BeginBlock(BlockId block, Reg mask);
  void Copy(const Instruction& instruction, BlockId block, Reg mask);
  // Gives an item register the value of an output register.
  void Assign(Reg reg, Reg value, Reg mask);

  // Starts the lives of the registers that lanes fill in one after another: a waiting block's Phis,
  // and what they take out of a loop.
  void UndefinePhis(BlockId block);
  void UndefineCaptures(BlockId header);

  // The output register for an item register as `block` sees it, in its own shape or with all
  // lanes.
  Reg Use(Reg reg, BlockId block);
  Reg UseLanes(Reg reg, BlockId block);

  Reg NewMask() { return out_.function().NewRegister(Type::kBool, lanes_); }
  Reg LaneConstant(Type type, Value value);
  Reg LaneOp(Opcode opcode, Type type, Reg a, Reg b = kNoReg, Reg c = kNoReg) {
    return out_.Define(type, {.opcode = opcode, .in = {a, b, c, kNoReg}}, lanes_);
  }

 private:
  struct Forms {
    Reg own = kNoReg;
    Reg broadcast = kNoReg;
    Reg captured = kNoReg;  // What each lane last computed, in a loop that it has since left.
    BlockId captured_in = kNoBlock;
    bool wants_broadcast = false;
  };

  void Survey();
  bool NeedsLanes(const Instruction& instruction, int input, BlockId block) const;
  Reg Own(Reg reg);
  void Defined(Reg reg, Reg mask);
  void Blend(Reg into, Reg value, Reg mask);

  const Function& item_;
  const LaneAnalysis& analysis_;
  const int lanes_;
  FunctionWriter& out_;
  std::vector<Forms> forms_;
  std::vector<std::vector<Reg>> phis_;      // By block.
  std::vector<std::vector<Reg>> captures_;  // By loop header.
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LANE_VALUES_H_

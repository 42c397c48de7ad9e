// Appends blocks and instructions to a Function.

#ifndef SUNDA_LIR_FUNCTION_WRITER_H_
#define SUNDA_LIR_FUNCTION_WRITER_H_

#include <cstdint>
#include <span>

#include "lir/lir.h"

namespace sunda::lir {

class FunctionWriter {
 public:
  explicit FunctionWriter(Function& function) : function_(function) {}

  Function& function() { return function_; }
  void set_position(PositionId position) { position_ = position; }

  Reg Constant(Type type, int64_t value) { return function_.NewConstant(type, Value::I64(value)); }

  // Gives the instruction the current position.
  void Append(const Instruction& instruction) {
    function_.code.emplace_back(instruction).position = position_;
  }
  // Gives it a new result as well.
  Reg Define(Type type, Instruction instruction, int lanes = 1) {
    instruction.result = function_.NewRegister(type, lanes);
    Append(instruction);
    return instruction.result;
  }
  Reg Compute(Opcode opcode, Type type, Reg a, Reg b = kNoReg, Reg c = kNoReg) {
    return Define(type, {.opcode = opcode, .in = {a, b, c, kNoReg}});
  }
  Reg Copy(Reg from) {
    return Define(function_.type(from),
                  {.opcode = Opcode::kMove, .in = {from, kNoReg, kNoReg, kNoReg}},
                  function_.registers[from].lanes);
  }
  void Move(Reg to, Reg from) {
    Append({.opcode = Opcode::kMove, .result = to, .in = {from, kNoReg, kNoReg, kNoReg}});
  }

  BlockId BeginBlock(uint32_t loop_depth = 0, bool is_cold = false) {
    const auto begin = static_cast<uint32_t>(function_.code.size());
    function_.blocks.push_back({.begin = begin, .loop_depth = loop_depth, .is_cold = is_cold});
    return current_block();
  }
  BlockId current_block() const { return static_cast<BlockId>(function_.blocks.size() - 1); }

  void Jump(BlockId to) { End({.opcode = Opcode::kJump}, to); }
  void Branch(Reg condition, BlockId on_true, BlockId on_false) {
    End({.opcode = Opcode::kBranch, .in = {condition, kNoReg, kNoReg, kNoReg}}, on_true, on_false);
  }
  void Return() { End({.opcode = Opcode::kReturn}); }
  void End(const Instruction& terminator, BlockId first = kNoBlock, BlockId second = kNoBlock) {
    Append(terminator);
    Block& block = function_.blocks.back();
    block.end = static_cast<uint32_t>(function_.code.size());
    block.successors[0] = first;
    block.successors[1] = second;
  }

 private:
  Function& function_;
  PositionId position_ = kNoPosition;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_FUNCTION_WRITER_H_

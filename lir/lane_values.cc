#include "lir/lane_values.h"

#include <algorithm>
#include <vector>

namespace sunda::lir {

LaneValues::LaneValues(const Function& item, const LaneAnalysis& analysis, int lanes,
                       FunctionWriter& out)
    : item_(item),
      analysis_(analysis),
      lanes_(lanes),
      out_(out),
      forms_(item.registers.size()),
      phis_(item.blocks.size()),
      captures_(item.blocks.size()) {
  for (const Instruction& instruction : item.instructions(item.blocks[0])) {
    if (instruction.result != kNoReg) forms_[instruction.result].own = instruction.result;
  }
  if (lanes > 1) Survey();
}

void LaneValues::Survey() {
  for (BlockId block = 1; block < item_.blocks.size(); ++block) {
    for (const Instruction& instruction : item_.instructions(item_.blocks[block])) {
      for (int i = 0; i < Instruction::kMaxInputs; ++i) {
        if (instruction.in[i] == kNoReg) continue;
        Forms& forms = forms_[instruction.in[i]];
        const BlockId loop = analysis_.LoopLeftUnevenly(instruction.in[i], block);
        forms.captured_in = std::min(forms.captured_in, loop);
        // An exit broadcasts for itself, so that nothing is spent on it beforehand.
        forms.wants_broadcast |= loop != kNoBlock || (block < analysis_.first_exit() &&
                                                      NeedsLanes(instruction, i, block));
      }
    }
  }
  for (Reg reg = 0; reg < forms_.size(); ++reg) {
    if (const BlockId block = item_.registers[reg].phi_of; block != kNoBlock) {
      phis_[block].push_back(reg);
    }
    if (forms_[reg].captured_in == kNoBlock) continue;
    captures_[forms_[reg].captured_in].push_back(reg);
    forms_[reg].captured = out_.function().NewRegister(item_.type(reg), lanes_);
  }
}

bool LaneValues::NeedsLanes(const Instruction& instruction, int input, BlockId block) const {
  switch (instruction.opcode) {
    case Opcode::kLoad: return false;
    case Opcode::kStoreLanes: return input == 2 && lanes_ > 1;
    case Opcode::kAtomicAdd: return input == 2 && analysis_.IsAddOfEachLane(instruction, block);
    case Opcode::kStore:
      return input == 2 && std::ranges::any_of(instruction.in, [&](Reg reg) {
               return reg != kNoReg && analysis_.stride(reg, block) != 0;
             });
    default:
      return instruction.result != kNoReg && analysis_.stride(instruction.result) == kVarying;
  }
}

Reg LaneValues::Own(Reg reg) {
  if (item_.is_constant(reg)) return reg;
  Reg& own = forms_[reg].own;
  if (own != kNoReg) return own;
  // An item that runs alone may have lanes of its own.
  const Register& shape = item_.registers[reg];
  const Stride stride = lanes_ == 1 ? shape.stride : analysis_.stride(reg);
  own = out_.function().NewRegister(shape.type, stride == kVarying ? lanes_ : shape.lanes);
  if (stride != kVarying) out_.function().registers[own].stride = stride;
  return own;
}

Reg LaneValues::Use(Reg reg, BlockId block) {
  return forms_[reg].captured != kNoReg && analysis_.LoopLeftUnevenly(reg, block) != kNoBlock
             ? forms_[reg].captured
             : Own(reg);
}

Reg LaneValues::UseLanes(Reg reg, BlockId block) {
  if (analysis_.stride(reg, block) == kVarying) return Use(reg, block);
  Reg& broadcast = forms_[reg].broadcast;
  if (broadcast == kNoReg && item_.is_constant(reg)) {
    broadcast = LaneConstant(item_.type(reg), item_.registers[reg].value);
  }
  return broadcast != kNoReg ? broadcast : LaneOp(Opcode::kBroadcast, item_.type(reg), Own(reg));
}

Reg LaneValues::LaneConstant(Type type, Value value) {
  const Reg constant = out_.function().NewConstant(type, value);
  out_.function().registers[constant].lanes = static_cast<uint8_t>(lanes_);
  return constant;
}

// A value is broadcast where it is defined, which is outside the loops that merely use it.
void LaneValues::Defined(Reg reg, Reg mask) {
  Forms& forms = forms_[reg];
  const bool is_varying = analysis_.stride(reg) == kVarying;
  if (forms.wants_broadcast && !is_varying) {
    forms.broadcast = LaneOp(Opcode::kBroadcast, item_.type(reg), Own(reg));
  }
  if (forms.captured != kNoReg) {
    Blend(forms.captured, is_varying ? Own(reg) : forms.broadcast, mask);
  }
}

void LaneValues::Blend(Reg into, Reg value, Reg mask) {
  if (const Type type = out_.function().type(into); type != Type::kBool) {
    out_.Move(into, LaneOp(Opcode::kSelect, type, mask, value, into));
    return;
  }
  const Reg kept = LaneOp(Opcode::kAndNot, Type::kBool, into, mask);
  out_.Move(into,
            LaneOp(Opcode::kOr, Type::kBool, kept, LaneOp(Opcode::kAnd, Type::kBool, value, mask)));
}

void LaneValues::EmitSetup() {
  for (const Instruction& instruction : item_.instructions(item_.blocks[0])) {
    if (instruction.result != kNoReg) Defined(instruction.result, kNoReg);
  }
}

void LaneValues::BeginBlock(BlockId block, Reg mask) {
  for (const Reg phi : phis_[block]) Defined(phi, mask);
}

void LaneValues::Assign(Reg reg, Reg value, Reg mask) {
  out_.Move(Own(reg), value);
  Defined(reg, mask);
}

void LaneValues::Copy(const Instruction& instruction, BlockId block, Reg mask) {
  Instruction copy = instruction;
  for (int i = 0; i < Instruction::kMaxInputs; ++i) {
    if (copy.in[i] != kNoReg) {
      copy.in[i] =
          NeedsLanes(instruction, i, block) ? UseLanes(copy.in[i], block) : Use(copy.in[i], block);
    }
  }
  if (mask != kNoReg && (copy.opcode == Opcode::kLoad || copy.opcode == Opcode::kStore ||
                         analysis_.IsAddOfEachLane(instruction, block))) {
    copy.in[3] = mask;
  }
  if (copy.opcode == Opcode::kActiveLanes) copy.in[0] = mask;
  // An idle lane may hold anything, and is not worth a call.
  if (copy.opcode == Opcode::kOrRoutine && mask != kNoReg && NeedsLanes(instruction, 0, block)) {
    copy.in[0] =
        LaneOp(Opcode::kSelect, Type::kF64, mask, copy.in[0], LaneConstant(Type::kF64, {}));
  }
  // An item that runs alone fills the first lane of an exit record.
  if (lanes_ == 1 && copy.opcode == Opcode::kStoreLanes) copy.opcode = Opcode::kStore;
  if (lanes_ == 1 && copy.opcode == Opcode::kActiveLanes) {
    copy.opcode = Opcode::kMove;
    copy.in[0] = out_.Constant(Type::kI64, 1);
  }
  if (copy.result == kNoReg) {
    out_.Append(copy);
    return;
  }

  copy.result = Own(instruction.result);
  const BlockId phi_of = item_.registers[instruction.result].phi_of;
  if (std::ranges::binary_search(analysis_.waiting(block), phi_of)) {
    Blend(copy.result, copy.in[0], mask);
  } else {
    out_.Append(copy);
  }
  if (phi_of == kNoBlock) Defined(instruction.result, mask);
}

void LaneValues::UndefinePhis(BlockId block) {
  for (const Reg phi : phis_[block]) {
    out_.Append({.opcode = Opcode::kUndefined, .result = Own(phi)});
  }
}

void LaneValues::UndefineCaptures(BlockId header) {
  for (const Reg reg : captures_[header]) {
    out_.Append({.opcode = Opcode::kUndefined, .result = forms_[reg].captured});
  }
}

}  // namespace sunda::lir

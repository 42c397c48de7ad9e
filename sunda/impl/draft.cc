#include "sunda/impl/draft.h"

#include <utility>

namespace sunda::library {

Register Draft::NewRegister(RegisterInfo info) {
  info.line = line;
  registers.push_back(info);
  return static_cast<Register>(registers.size() - 1);
}

Register Draft::Emit(Op op, Type type, std::vector<Register> inputs, uint64_t payload) {
  const Register result = type == Type::kVoid ? kNoRegister : NewRegister({type});
  blocks[current].code.push_back({op, result, std::move(inputs), payload, line});
  blocks[current].line = line;
  return result;
}

void Draft::Copy(Register to, Register from) {
  Emit(kCopy, Type::kVoid, {from});
  blocks[current].code.back().result = to;
}

// Any trap that carries no details would do: the host goes by the tag.
void Draft::Check(Register condition, ErrorCode error) {
  const Trap trap = error == ErrorCode::kNullReference ? Trap::kNullPointer : Trap::kDivisionByZero;
  Emit(Op::kCheck, Type::kVoid, {condition},
       ToPayload(TrapInfo{trap, static_cast<uint32_t>(error)}));
}

uint32_t Draft::NewBlock() {
  blocks.push_back({.line = line});
  return static_cast<uint32_t>(blocks.size() - 1);
}

void Draft::Bind(uint32_t block) {
  current = block;
  blocks[block].is_bound = true;
  blocks[block].line = line;
}

void Draft::Close(Op terminator, std::vector<Register> inputs, std::vector<uint32_t> successors) {
  Emit(terminator, Type::kVoid, std::move(inputs));
  for (const uint32_t successor : successors) {
    if (!blocks[successor].is_bound) blocks[successor].line = line;
  }
  blocks[current].successors = std::move(successors);
  Bind(NewBlock());
}

}  // namespace sunda::library

#include "lir/stride.h"

#include <cstdlib>

namespace sunda::lir {
namespace {

constexpr int64_t kMaxStride = 1 << 20;

Stride IfSmall(int64_t stride) {
  return std::abs(stride) <= kMaxStride ? static_cast<Stride>(stride) : kVarying;
}

}  // namespace

Stride StrideOf(const Function& function, const Instruction& instruction,
                absl::FunctionRef<Stride(Reg)> stride_of) {
  int64_t in[Instruction::kMaxInputs] = {};
  bool is_uniform = true;
  for (int i = 0; i < Instruction::kMaxInputs; ++i) {
    if (instruction.in[i] != kNoReg) in[i] = int64_t{stride_of(instruction.in[i])};
    if (in[i] == kVarying) return kVarying;
    is_uniform &= in[i] == 0;
  }
  if (is_uniform) return 0;

  const bool by_constant = instruction.in[1] != kNoReg && function.is_constant(instruction.in[1]);
  const int64_t constant = by_constant ? function.registers[instruction.in[1]].value.i64() : 0;
  switch (instruction.opcode) {
    case Opcode::kMove: return IfSmall(in[0]);
    case Opcode::kAdd: return IfSmall(in[0] + in[1]);
    case Opcode::kSub: return IfSmall(in[0] - in[1]);
    case Opcode::kNeg: return IfSmall(-in[0]);
    case Opcode::kMul: return by_constant ? IfSmall(in[0] * constant) : kVarying;
    case Opcode::kShl: return by_constant ? IfSmall(in[0] << constant) : kVarying;
    case Opcode::kSelect: return in[1] == in[2] ? IfSmall(in[1]) : kVarying;
    default: return kVarying;
  }
}

}  // namespace sunda::lir

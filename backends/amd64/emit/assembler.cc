#include "backends/amd64/emit/assembler.h"

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "base/check.h"

namespace sunda::amd64 {

void Assembler::Emit(MachineOp op, std::span<const Operand> operands) {
  constexpr char kEvexPrefix = 0x62;
  const uint32_t start = size();
  Encode(op, operands, code_);
  // A machine with AVX-512 would run it, so no test there would notice.
  SUNDA_CHECK(has_evex_ || code_[start] != kEvexPrefix);
  for (const Operand& operand : operands) {
    if (operand.reg.bank != PhysicalRegister::kInstructionPointer) continue;
    // An operand after the memory one takes a byte after the displacement.
    const uint32_t trailing = &operand == &operands.back() ? 0 : 1;
    constants_.push_back({size() - trailing - 4, size(), static_cast<uint32_t>(operand.value)});
  }
}

uint32_t Assembler::NewLabel() {
  labels_.push_back(0);
  return static_cast<uint32_t>(labels_.size() - 1);
}

// LLVM would allocate an expression for each jump, for good, so these opcodes are spelt out.
void Assembler::Jump(uint32_t label) {
  code_ += '\xE9';
  AppendDistanceTo(label);
}

void Assembler::JumpIf(Condition condition, uint32_t label) {
  code_ += {'\x0F', static_cast<char>(0x80 | condition)};
  AppendDistanceTo(label);
}

void Assembler::Call(uint32_t label) {
  code_ += '\xE8';
  AppendDistanceTo(label);
}

void Assembler::AppendDistanceTo(uint32_t label) {
  jumps_.push_back({size(), size() + 4, label});
  code_.append(4, '\0');
}

void Assembler::Patch(const Reference& reference, uint32_t offset) {
  const uint32_t distance = offset - reference.from;
  std::memcpy(&code_[reference.at], &distance, sizeof distance);
}

std::string Assembler::Finish(std::span<const VectorBits> pool, int vector_bytes) {
  constexpr char kBreakpoint = '\xCC';
  code_.append(-size() % vector_bytes, kBreakpoint);
  for (const Reference& jump : jumps_) Patch(jump, labels_[jump.target]);
  for (const Reference& constant : constants_) {
    Patch(constant, size() + constant.target * vector_bytes);
  }
  for (const VectorBits& bits : pool) {
    code_.append(reinterpret_cast<const char*>(bits.data()), vector_bytes);
  }
  return std::move(code_);
}

}  // namespace sunda::amd64

// Encodes and disassembles x86 with LLVM's MC layer, whose headers stay behind this one.

#ifndef SUNDA_BACKENDS_AMD64_EMIT_ENCODER_H_
#define SUNDA_BACKENDS_AMD64_EMIT_ENCODER_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "backends/amd64/machine_ops.h"

namespace sunda::amd64 {

// As x86 numbers them.
enum GeneralRegister : uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15
};

// A register needs no width, because the opcode has it. Only the lowest bytes are encoded
// differently.
struct PhysicalRegister {
  enum Bank : uint8_t {
    kNone,
    kGeneralBank,
    kVectorBank,
    kMaskBank,
    kByteBank,
    kInstructionPointer
  };

  Bank bank = kNone;
  uint8_t number = 0;

  friend bool operator==(PhysicalRegister, PhysicalRegister) = default;
};

struct Operand {
  enum Sort : uint8_t {
    kRegister,
    kMemory,    // At reg + index * scale + value.
    kConstant,  // In place of a register.
    kLiteral,   // One that every form of the instruction has.
  };

  Sort sort;
  PhysicalRegister reg;
  PhysicalRegister index;
  uint8_t scale = 1;
  int64_t value = 0;

  static constexpr Operand General(uint8_t number) {
    return {kRegister, {PhysicalRegister::kGeneralBank, number}};
  }
  static constexpr Operand Vector(uint8_t number) {
    return {kRegister, {PhysicalRegister::kVectorBank, number}};
  }
  static constexpr Operand Mask(uint8_t number) {
    return {kRegister, {PhysicalRegister::kMaskBank, number}};
  }
  static constexpr Operand Constant(int64_t value) { return {.sort = kConstant, .value = value}; }
  static constexpr Operand Literal(int64_t value) { return {.sort = kLiteral, .value = value}; }
  static constexpr Operand Memory(Operand base, int64_t displacement, PhysicalRegister index = {},
                                  int scale = 1) {
    return {kMemory, base.reg, index, static_cast<uint8_t>(scale), displacement};
  }
  constexpr Operand low_byte() const {
    return {kRegister, {PhysicalRegister::kByteBank, reg.number}};
  }

  friend bool operator==(const Operand&, const Operand&) = default;
};

// Appends one instruction. The operands are LLVM's, so a tied one is given twice.
void Encode(MachineOp op, std::span<const Operand> operands, std::string& code);

// A line for each instruction, in Intel's syntax, after its offset.
std::string Disassemble(std::string_view code);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_EMIT_ENCODER_H_

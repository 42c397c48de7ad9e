#include "backends/amd64/machine_function.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace sunda::amd64 {

Reg MachineWriter::Pooled(const VectorBits& bits) {
  const auto [entry, is_new] = pooled_.try_emplace(bits);
  if (is_new) {
    entry->second = Constant(kVector, static_cast<int64_t>(pool_.size()));
    pool_.push_back(bits);
  }
  return entry->second;
}

Reg MachineWriter::Splat(uint64_t value, bool is_64_bit) {
  const auto low = static_cast<int32_t>(value);
  const auto high = is_64_bit ? static_cast<int32_t>(value >> 32) : low;
  return Pooled({low, high, low, high, low, high, low, high});
}

std::optional<int64_t> MachineWriter::LongIn(Reg vector) {
  if (!function().is_constant(vector)) return std::nullopt;
  const VectorBits& bits = pool_[function().registers[vector].value.bits];
  return int64_t{bits[1]} << 32 | static_cast<uint32_t>(bits[0]);
}

Reg MachineWriter::InRegister(Reg reg) {
  if (reg == kNoReg || !function().is_constant(reg)) return reg;
  return Compute(lir::Opcode::kMove, function().type(reg), reg);
}

bool MachineWriter::TakesConstant(MachineOp op, Reg constant) {
  const lir::Register& reg = function().registers[constant];
  if (reg.type == kVector) return op.has_form(kMemoryForm);
  return op.has_form(kConstantForm) && (!op.is_64_bit || reg.value.i64() == reg.value.i32());
}

Reg MachineWriter::Emit(Type result, MachineOp op, std::initializer_list<Reg> inputs,
                        int32_t immediate) {
  lir::Instruction instruction{.opcode = op.opcode(), .immediate = immediate};
  Reg* const in = instruction.in;
  std::ranges::copy(inputs, in);
  if (op.has(kCommutes) && function().is_constant(in[0])) std::swap(in[0], in[1]);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (in[i] != kNoReg && function().is_constant(in[i]) &&
        (i + 1 < inputs.size() || !TakesConstant(op, in[i]))) {
      in[i] = InRegister(in[i]);
    }
  }
  if (op.has(kTied) || op.row == X86::kFma) instruction.flags = lir::kUpdatesInput;
  if (result != Type::kVoid) return Define(result, instruction);
  Append(instruction);
  return kNoReg;
}

Reg MachineWriter::Load(Type result, MachineOp op, const Address& address, Reg mask) {
  const uint8_t flags = op.row == X86::kVGather ? lir::kEarlyClobber : 0;
  return Define(result,
                {op.opcode(),
                 address.kind,
                 flags,
                 kNoReg,
                 {InRegister(address.base), InRegister(address.index), kNoReg, InRegister(mask)},
                 address.displacement});
}

void MachineWriter::Store(MachineOp op, const Address& address, Reg value, Reg mask) {
  if (!op.has_form(kConstantForm) || (function().is_constant(value) && !TakesConstant(op, value))) {
    value = InRegister(value);
  }
  Append({op.opcode(),
          address.kind,
          0,
          kNoReg,
          {InRegister(address.base), InRegister(address.index), value, InRegister(mask)},
          address.displacement});
}

Reg MachineWriter::Update(MachineOp op, const Address& address, Reg value, Reg expected) {
  Store(op, address, value, expected);
  return function().code.back().result = function().NewRegister(kGeneral);
}

void MachineWriter::Poll(lir::BlockId header) {
  // One trip seldom runs all of a long loop.
  constexpr size_t kMaxCost = 128;
  const size_t length = function().code.size() - function().blocks[header].begin + 1;
  Emit(Type::kVoid, {X86::kPoll}, {}, static_cast<int32_t>(poll_costs_.size()));
  poll_costs_.push_back(static_cast<int32_t>(std::min(length, kMaxCost)));
}

void MachineWriter::RemoveDeadCode() {
  std::vector<lir::Instruction>& code = function().code;
  std::vector<uint32_t> reads = function().CountReads();

  std::vector<uint8_t> is_dead(code.size());
  bool flags_are_read = false;
  for (size_t i = code.size(); i-- > 0;) {
    const lir::Instruction& instruction = code[i];
    const auto has = [&](X86Trait trait) {
      return IsMachineOp(instruction.opcode) && MachineOp::Of(instruction.opcode).has(trait);
    };
    const bool is_needed = has(kSetsFlags) ? std::exchange(flags_are_read, false)
                                           : instruction.result == kNoReg || has(kStores) ||
                                                 reads[instruction.result] > 0;
    if (is_needed) {
      flags_are_read |= has(kReadsFlags) || instruction.opcode == lir::Opcode::kBranch;
      continue;
    }
    is_dead[i] = 1;
    for (const Reg input : instruction.in) {
      if (input != kNoReg) --reads[input];
    }
  }
  function().EraseIf([&](uint32_t i) { return is_dead[i] != 0; });
}

}  // namespace sunda::amd64

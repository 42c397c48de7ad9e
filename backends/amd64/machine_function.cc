#include "backends/amd64/machine_function.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace sunda::amd64 {

Reg MachineWriter::NewRegister(Bank bank, int bytes) {
  if (bank == Bank::kVector) return function().NewRegister(Type::kI8, std::max(bytes, kBlockBytes));
  return function().NewRegister(bank == Bank::kGeneral ? Type::kI64 : Type::kBool);
}

Reg MachineWriter::Pooled(const VectorBits& bits) {
  const auto [entry, is_new] = pooled_.try_emplace(bits);
  if (is_new) {
    entry->second = Constant(Type::kI8, std::ssize(machine_.pool));
    machine_.pool.push_back(bits);
  }
  return entry->second;
}

Reg MachineWriter::Splat(uint64_t value, int element) {
  const uint64_t ones = UINT64_MAX >> (64 - 8 * element);
  VectorBits bits;
  bits.fill((value & ones) * (UINT64_MAX / ones));
  return Pooled(bits);
}

Reg MachineWriter::MaskConstant(uint64_t lane_bits) {
  const Reg pooled = Splat(lane_bits, 8);
  return function().NewConstant(Type::kBool, function().registers[pooled].value);
}

std::optional<int64_t> MachineWriter::LongIn(Reg vector) {
  if (!function().is_constant(vector)) return std::nullopt;
  return machine_.pool[function().registers[vector].value.bits][0];
}

Reg MachineWriter::InRegister(Reg reg, int bytes) {
  if (reg == kNoReg || !function().is_constant(reg)) return reg;
  const Reg copy = NewRegister(BankOf(function().registers[reg]), bytes);
  Move(copy, reg);
  return copy;
}

bool MachineWriter::TakesConstant(MachineOp op, Reg constant) {
  const lir::Register& reg = function().registers[constant];
  if (BankOf(reg) != Bank::kGeneral) return BankOf(reg) == Bank::kVector && op.has(kMemoryForm);
  return op.has(kConstantForm) && (op.element < 8 || reg.value.i64() == reg.value.i32());
}

Reg MachineWriter::AppendWithResult(lir::Instruction instruction, Bank result, int bytes) {
  if (result != Bank::kNone) instruction.result = NewRegister(result, bytes);
  Append(instruction);
  return instruction.result;
}

Reg MachineWriter::Emit(Bank result, MachineOp op, std::initializer_list<Reg> inputs,
                        int32_t immediate) {
  lir::Instruction instruction{.opcode = op.opcode(), .immediate = immediate};
  Reg* const in = instruction.in;
  std::ranges::copy(inputs, in);
  if (op.commutes() && function().is_constant(in[0])) std::swap(in[0], in[1]);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (in[i] != kNoReg && function().is_constant(in[i]) &&
        (i + 1 < inputs.size() || !TakesConstant(op, in[i]))) {
      in[i] = InRegister(in[i], op.length);
    }
  }
  if (op.is_tied() || op.row == X86::kFma) instruction.flags = lir::kUpdatesInput;
  return AppendWithResult(instruction, result, op.length);
}

Reg MachineWriter::Load(Bank result, MachineOp op, const Address& address, Reg mask, Reg first) {
  const uint8_t flags = op.row == X86::kVGather ? lir::kEarlyClobber : 0;
  return AppendWithResult({op.opcode(),
                           address.kind,
                           flags,
                           kNoReg,
                           {InRegister(address.base), InRegister(address.index, op.length), first,
                            InRegister(mask, op.length)},
                           address.displacement},
                          result, op.length);
}

void MachineWriter::Store(MachineOp op, const Address& address, Reg value, Reg mask) {
  if (!op.has(kConstantForm) || (function().is_constant(value) && !TakesConstant(op, value))) {
    value = InRegister(value, op.length);
  }
  Append({op.opcode(),
          address.kind,
          0,
          kNoReg,
          {InRegister(address.base), InRegister(address.index, op.length), value,
           InRegister(mask, op.length)},
          address.displacement});
}

Reg MachineWriter::Update(MachineOp op, const Address& address, Reg value, Reg expected) {
  Store(op, address, value, expected);
  return function().code.back().result = NewRegister(Bank::kGeneral);
}

void MachineWriter::Poll(lir::BlockId header) {
  // One trip seldom runs all of a long loop.
  constexpr size_t kMaxCost = 128;
  const size_t length = function().code.size() - function().blocks[header].begin + 1;
  Emit(Bank::kNone, {X86::kPoll}, {}, static_cast<int32_t>(machine_.poll_costs.size()));
  machine_.poll_costs.push_back(static_cast<int32_t>(std::min(length, kMaxCost)));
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

#include "backends/amd64/select/selection.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "backends/amd64/select/combine.h"
#include "base/check.h"

namespace sunda::amd64 {

MachineFunction SelectInstructions(const lir::Function& source, Level level) {
  MachineFunction machine{InstructionSetOf(level)};
  Selection(source, machine).Run();
  Combine(machine);
  return machine;
}

Selection::Selection(const lir::Function& source, MachineFunction& machine)
    : source_(source),
      set_(machine.set),
      out_(machine),
      values_(source.registers.size()),
      usual_mask_element_(ChooseMaskElement()) {
  machine.function.code.reserve(4 * source.code.size());
  machine.function.registers.reserve(4 * source.code.size());
  machine.function.blocks.reserve(source.blocks.size());
  std::vector<uint8_t> is_written(values_.size());
  for (const Instruction& instruction : source.code) {
    for (const Reg input : instruction.in) {
      if (input != kNoReg) ++values_[input].reads;
    }
    if (instruction.result == kNoReg) continue;
    values_[instruction.result].is_variable =
        is_written[instruction.result] != 0 || instruction.opcode == Opcode::kUndefined;
    is_written[instruction.result] = 1;
  }
}

void Selection::Run() {
  for (const lir::Block& block : source_.blocks) {
    out_.BeginBlock(block.loop_depth, block.is_cold);
    block_begin_ = block.begin;
    block_end_ = block.end;
    if (parameters_ == kNoReg) parameters_ = General(X86::kArgument, true, {});
    for (index_ = block.begin; index_ + 1 < block.end; ++index_) Select(source_.code[index_]);
    SelectTerminator(block);
  }
  out_.RemoveDeadCode();
  MarkAddresses();
}

// An address is what reaches the base of an access by being copied. What is computed from one never
// outlives its block, and so never crosses a Poll.
void Selection::MarkAddresses() {
  std::vector<uint8_t> is_address(values_.size());
  std::vector<const Instruction*> copies;
  const auto mark = [&](Reg reg) {
    if (reg == kNoReg || std::exchange(is_address[reg], 1) != 0) return false;
    const Parts& parts = values_[reg].parts;
    for (int part = 0; part < parts.count; ++part) {
      out_.function().registers[parts[part]].is_address = true;
    }
    return true;
  };
  for (const Instruction& instruction : source_.code) {
    const Opcode opcode = instruction.opcode;
    if (instruction.kind != Kind::kVoid) {
      mark(instruction.in[0]);
    } else if ((opcode == Opcode::kMove || opcode == Opcode::kBroadcast ||
                opcode == Opcode::kSelect) &&
               type(instruction.result) == Type::kI64) {
      copies.push_back(&instruction);
    }
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t i = copies.size(); i-- > 0;) {
      if (is_address[copies[i]->result] == 0) continue;
      for (const Reg input : copies[i]->in) {
        changed |= input != kNoReg && type(input) == Type::kI64 && mark(input);
      }
    }
  }
}

void Selection::SelectTerminator(const lir::Block& block) {
  const Instruction& last = source_.code[index_];
  const auto [first, second] = block.successors;
  out_.set_position(last.position);
  if (const lir::BlockId header = std::min(first, second); header <= out_.current_block()) {
    out_.Poll(header);
  }
  if (last.opcode != Opcode::kBranch) {
    out_.End({.opcode = last.opcode}, first);
  } else if (const std::optional<bool> outcome = KnownOutcome(last.in[0])) {
    out_.Jump(*outcome ? first : second);
  } else {
    out_.End({.opcode = Opcode::kBranch, .immediate = SetFlags(last.in[0])}, first, second);
  }
}

// What the unmasked loop speculates is a constant from there on.
std::optional<bool> Selection::KnownOutcome(Reg condition) {
  const Instruction* definition = Definition(condition);
  if (definition != nullptr && definition->opcode == Opcode::kNot) {
    const std::optional<bool> outcome = KnownOutcome(definition->in[0]);
    return outcome ? std::optional(!*outcome) : std::nullopt;
  }
  const Reg scalar = Scalar(condition);
  if (!out_.function().is_constant(scalar)) return std::nullopt;
  return out_.function().registers[scalar].value.bits != 0;
}

void Selection::Select(const Instruction& instruction) {
  const Reg result = instruction.result;
  out_.set_position(instruction.position);
  const Reg first = instruction.in[0];
  // Only a GPU predicates an access of one lane.
  SUNDA_CHECK(!instruction.is_plain_access() || instruction.mask() == kNoReg ||
              lanes(instruction.mask()) > 1);
  switch (instruction.opcode) {
    case Opcode::kMove:
      if (type(result) == Type::kBool && lanes(result) > 1) {
        SelectMask(instruction);
      } else {
        Define(result, PartsOf(first));
      }
      break;
    case Opcode::kUndefined: {
      const Parts& parts = PartsOf(result);
      for (int part = 0; part < parts.count; ++part) {
        out_.Append({.opcode = Opcode::kUndefined, .result = parts[part]});
      }
      break;
    }
    case Opcode::kParameter: {
      const auto offset = static_cast<int32_t>(source_.parameters[instruction.immediate].offset);
      Define(result, ScalarLoad(Address{parameters_} + offset, KindOf(type(result))));
      break;
    }
    case Opcode::kLoad:
      lanes(result) > 1 ? Define(result, VectorLoad(instruction))
                        : Define(result, ScalarLoad(AddressOf(instruction), instruction.kind));
      break;
    case Opcode::kStore:
      if (lanes(instruction.in[2]) > 1) {
        VectorStore(instruction);
      } else if (!AddInPlace(instruction)) {
        ScalarStore(AddressOf(instruction), instruction.kind, Scalar(instruction.in[2]));
      }
      // The one order that x86 does not keep by itself is that of a store and a later load.
      if ((instruction.flags & lir::kSequential) != 0) out_.Emit(Bank::kNone, {X86::kFence}, {});
      break;
    case Opcode::kStoreLanes:
      StoreParts(LayoutOf(instruction.in[2]), AddressOf(instruction), PartsOf(instruction.in[2]));
      break;
    case Opcode::kAtomicAdd:
    case Opcode::kExchange:
    case Opcode::kCompareExchange: {
      const Parts old = lanes(instruction.in[2]) > 1 ? VectorAtomicAdd(instruction)
                                                     : Parts{{ScalarUpdate(instruction)}, 1};
      if (result != kNoReg) Define(result, old);
      break;
    }
    case Opcode::kBroadcast:
      Define(result, Broadcast(first, LayoutOf(result)));
      values_[result].is_uniform =
          source_.registers[first].stride == 0 && !values_[result].is_variable;
      break;
    case Opcode::kActiveLanes: Define(result, LaneBits(first, lanes(first))); break;
    case Opcode::kCountLanes:
      Define(result, General(X86::kCountBits, true, {LaneBits(first, lanes(first))}));
      break;
    case Opcode::kOrRoutine: Define(result, OrRoutine(instruction)); break;
    case Opcode::kRank: Define(result, Ranks(first)); break;
    default:
      if (lanes(result) == 1) {
        Define(result, SelectScalar(instruction));
      } else if (type(result) == Type::kBool) {
        SelectMask(instruction);
      } else {
        Define(result, VectorArithmetic(instruction));
      }
  }
  if (result != kNoReg) values_[result].written_at = index_;
}

const Parts& Selection::PartsOf(Reg reg) {
  Parts& parts = values_[reg].parts;
  if (parts.count > 0) return parts;
  const lir::Register& source = source_.registers[reg];
  const bool is_mask = source.type == Type::kBool && source.lanes > 1;
  const Bank bank = is_mask                                    ? mask_bank()
                    : source.lanes > 1 || IsFloat(source.type) ? Bank::kVector
                                                               : Bank::kGeneral;
  const Layout layout = LayoutOf(reg);
  if (!source.is_constant) {
    // A value may be read on a path that no lane takes, and so before it is written.
    values_[reg].is_variable = true;
    parts = EachPart(layout.parts,
                     [&](int /*part*/) { return out_.NewRegister(bank, layout.bytes()); });
    is_part_of_variable_.resize(parts[0]);
    is_part_of_variable_.resize(parts[0] + parts.count, 1);
    return parts;
  }
  const uint64_t bits = is_mask ? -source.value.bits : source.value.bits;
  const Reg constant = bank == Bank::kGeneral ? out_.Immediate(source.value.i64())
                       : bank == Bank::kMask  ? out_.MaskConstant(bits)
                                              : out_.Splat(bits, layout.element);
  return parts = EachPart(layout.parts, [&](int /*part*/) { return constant; });
}

void Selection::Define(Reg reg, const Parts& parts) {
  if (values_[reg].is_variable) {
    const Parts& own = PartsOf(reg);
    SUNDA_CHECK(own.count == parts.count);
    for (int part = 0; part < own.count; ++part) Copy(own[part], parts[part]);
    return;
  }
  // What never changes needs no copy.
  Parts& own = values_[reg].parts;
  own.count = parts.count;
  for (int part = 0; part < own.count; ++part) {
    const Reg from = own.regs[part] = parts[part];
    if (from >= is_part_of_variable_.size() || is_part_of_variable_[from] == 0) continue;
    const lir::Register& info = out_.function().registers[from];
    own.regs[part] = out_.NewRegister(BankOf(info), info.lanes);
    out_.Move(own[part], from);
  }
}

// The two sides of a Move may become one register, so they must be equally wide.
void Selection::Copy(Reg to, Reg from) {
  const lir::Function& function = out_.function();
  const auto bytes = function.registers[to].lanes;
  if (!function.is_constant(from) && function.registers[from].lanes != bytes) {
    from = out_.Emit(Bank::kVector, {X86::kVMov, 4, bytes}, {from});
  }
  out_.Move(to, from);
}

const lir::Instruction* Selection::Definition(Reg reg) const {
  const uint32_t index = values_[reg].written_at;
  const Instruction& instruction = source_.code[index];
  if (index < block_begin_ || instruction.result != reg) return nullptr;
  const auto is_unchanged = [&](Reg input) {
    return input == kNoReg || values_[input].written_at <= index;
  };
  return std::ranges::all_of(instruction.in, is_unchanged) ? &instruction : nullptr;
}

}  // namespace sunda::amd64

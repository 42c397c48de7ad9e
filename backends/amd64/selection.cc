#include "backends/amd64/selection.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "backends/amd64/short_lanes.h"
#include "base/check.h"

namespace sunda::amd64 {

MachineFunction SelectInstructions(const lir::Function& source) {
  MachineFunction machine;
  Selection(source, machine).Run();
  return machine;
}

Selection::Selection(const lir::Function& source, MachineFunction& machine)
    : source_(source),
      out_(machine),
      values_(source.registers.size()),
      short_fits_(FindShortValues(source)) {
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

// What the fast body speculates is a constant from there on.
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
  if (IsShort(result)) {
    SelectShort(instruction);
    values_[result].written_at = index_;
    return;
  }
  switch (instruction.opcode) {
    case Opcode::kMove: SelectMove(instruction); break;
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
      if ((instruction.flags & lir::kSequential) != 0) out_.Emit(Type::kVoid, {X86::kFence}, {});
      break;
    case Opcode::kStoreLanes: {
      const Parts& parts = PartsOf(instruction.in[2]);
      for (int part = 0; part < parts.count; ++part) {
        out_.Store({X86::kVStore}, AddressOf(instruction) + part * kVectorBytes, parts[part]);
      }
      break;
    }
    case Opcode::kAtomicAdd:
    case Opcode::kExchange:
    case Opcode::kCompareExchange: {
      const Parts old = lanes(instruction.in[2]) > 1 ? VectorAdd(instruction)
                                                     : Parts{{ScalarUpdate(instruction)}, 1};
      if (result != kNoReg) Define(result, old);
      break;
    }
    case Opcode::kBroadcast:
      Define(result, Broadcast(instruction.in[0], lanes(result)));
      values_[result].is_uniform = source_.registers[instruction.in[0]].stride == 0;
      break;
    case Opcode::kActiveLanes:
      Define(result, LaneBits(instruction.in[0], lanes(instruction.in[0])));
      break;
    case Opcode::kCountLanes:
      Define(result, General(X86::kCountBits, false,
                             {LaneBits(instruction.in[0], lanes(instruction.in[0]))}));
      break;
    case Opcode::kOrRoutine: Define(result, OrRoutine(instruction)); break;
    case Opcode::kRank: Define(result, Ranks(instruction.in[0])); break;
    default:
      lanes(result) > 1 ? Define(result, SelectVector(instruction))
                        : Define(result, SelectScalar(instruction));
  }
  if (result != kNoReg) values_[result].written_at = index_;
}

void Selection::SelectMove(const Instruction& instruction) {
  const Reg from = instruction.in[0];
  const Parts parts =
      type(from) == Type::kBool && lanes(from) > 1 ? Mask(from, /*is_wide=*/false) : PartsOf(from);
  // A copy of what never changes needs no register of its own.
  if (values_[instruction.result].is_variable || !values_[from].is_variable) {
    Define(instruction.result, parts);
    return;
  }
  Define(instruction.result, EachPart(parts.count, [&](int part) {
           return out_.Compute(Opcode::kMove, out_.function().type(parts[part]), parts[part]);
         }));
}

const Parts& Selection::PartsOf(Reg reg) {
  Parts& parts = values_[reg].parts;
  if (parts.count > 0) return parts;
  const lir::Register& source = source_.registers[reg];
  const Type register_class = ClassOf(source.type, source.lanes);
  const int count = PartCount(source.lanes, Is64Bit(source.type));
  if (!source.is_constant) {
    // A value may be read on a path that no lane takes, and so before it is written.
    values_[reg].is_variable = true;
    return parts = EachPart(
               count, [&](int /*part*/) { return out_.function().NewRegister(register_class); });
  }
  const uint64_t bits =
      source.type == Type::kBool && source.lanes > 1 ? -source.value.bits : source.value.bits;
  const Reg constant = register_class == kVector ? out_.Splat(bits, Is64Bit(source.type))
                                                 : out_.Immediate(source.value.i64());
  return parts = EachPart(count, [&](int /*part*/) { return constant; });
}

void Selection::Define(Reg reg, const Parts& parts) {
  if (!values_[reg].is_variable) {
    values_[reg].parts = parts;
    return;
  }
  const Parts& own = PartsOf(reg);
  SUNDA_CHECK(own.count == parts.count);
  for (int part = 0; part < own.count; ++part) out_.Move(own[part], parts[part]);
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

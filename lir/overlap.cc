#include "lir/overlap.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sunda::lir {
namespace {

constexpr size_t kMaxAccesses = 12;
constexpr int kMaxIndexDepth = 4;

bool IsStore(const Instruction& access) { return access.opcode == Opcode::kStore; }

}  // namespace

Overlap::Overlap(const Function& iteration, const LaneAnalysis& analysis)
    : iteration_(iteration),
      analysis_(analysis),
      definitions_(iteration.registers.size()),
      is_set_in_loop_(iteration.registers.size()) {
  bool has_access_in_loop = false;
  for (const Block& block : iteration.blocks) {
    for (const Instruction& instruction : iteration.instructions(block)) {
      if (instruction.result != kNoReg) {
        definitions_[instruction.result] = &instruction;
        if (block.loop_depth > 0) is_set_in_loop_[instruction.result] = true;
      }
      if (instruction.opcode == Opcode::kItemIndex) counter_ = instruction.result;
      if (instruction.kind == Kind::kVoid || (instruction.flags & kReadOnly) != 0) continue;
      accesses_.push_back(&instruction);
      has_access_in_loop |= block.loop_depth > 0;
    }
  }
  if (KeepsToOwnElements()) {
    accesses_.clear();
    can_be_tested_ = true;
    return;
  }
  const auto is_simple = [&](const Instruction* access) {
    const Reg index = access->in[1];
    if (access->is_ordered() || !IsFromOutside(access->in[0]) || !IsComputable(index, 0))
      return false;
    if (Advances(*access)) return IsStore(*access) || access->opcode == Opcode::kLoad;
    return access->opcode == Opcode::kLoad && (index == kNoReg || analysis.stride(index) == 0);
  };
  can_be_tested_ = !has_access_in_loop && accesses_.size() <= kMaxAccesses &&
                   std::ranges::all_of(accesses_, is_simple);
}

// The lanes of a vector then never meet, whatever the array.
bool Overlap::KeepsToOwnElements() const {
  const Instruction& first = *accesses_.front();
  const auto [base, index, value, mask] = first.in;
  const auto is_alike = [&](const Instruction* access) {
    return access->is_plain_access() && access->in[0] == base && access->in[1] == index &&
           SizeOf(access->kind) == SizeOf(first.kind);
  };
  if (index == kNoReg || analysis_.stride(base) != 0 || is_set_in_loop_[base] ||
      is_set_in_loop_[index] || !std::ranges::all_of(accesses_, is_alike)) {
    return false;
  }
  const auto [lowest, highest] = std::ranges::minmax(accesses_, {}, &Instruction::immediate);
  return (highest->immediate - lowest->immediate) / SizeOf(first.kind) < analysis_.stride(index);
}

bool Overlap::IsFromOutside(Reg reg) const {
  return reg == kNoReg || iteration_.is_constant(reg) ||
         definitions_[reg]->opcode == Opcode::kParameter;
}

bool Overlap::IsComputable(Reg reg, int depth) const {
  if (IsFromOutside(reg) || reg == counter_) return true;
  const Instruction& definition = *definitions_[reg];
  const Opcode opcode = definition.opcode;
  return depth < kMaxIndexDepth &&
         (opcode == Opcode::kAdd || opcode == Opcode::kSub || opcode == Opcode::kMul ||
          opcode == Opcode::kShl) &&
         IsComputable(definition.in[0], depth + 1) && IsComputable(definition.in[1], depth + 1);
}

bool Overlap::Advances(const Instruction& access) const {
  return access.in[1] != kNoReg && analysis_.stride(access.in[1]) == 1;
}

Reg Overlap::FirstValue(FunctionWriter& out, Reg reg) const {
  if (IsFromOutside(reg) || reg == counter_) return reg;
  const Instruction& definition = *definitions_[reg];
  const Reg left = FirstValue(out, definition.in[0]);
  return out.Compute(definition.opcode, Type::kI32, left, FirstValue(out, definition.in[1]));
}

Reg Overlap::FirstAddress(FunctionWriter& out, const Instruction& access) const {
  const Reg start = out.Compute(Opcode::kAdd, Type::kI64, access.in[0],
                                out.Constant(Type::kI64, access.immediate));
  if (access.in[1] == kNoReg) return start;
  const Reg index = out.Compute(Opcode::kConvert, Type::kI64, FirstValue(out, access.in[1]));
  return out.Compute(
      Opcode::kAdd, Type::kI64, start,
      out.Compute(Opcode::kMul, Type::kI64, index, out.Constant(Type::kI64, SizeOf(access.kind))));
}

Reg Overlap::Test(FunctionWriter& out, Reg bound, int lanes) const {
  const auto wide = [&](Opcode opcode, Reg a, Reg b = kNoReg) {
    return out.Compute(opcode, Type::kI64, a, b);
  };
  const auto test = [&](Opcode opcode, Reg a, Reg b = kNoReg) {
    return out.Compute(opcode, Type::kBool, a, b);
  };
  const auto constant = [&](int64_t value) { return out.Constant(Type::kI64, value); };
  if (accesses_.empty()) return out.Constant(Type::kBool, 0);

  // An inclusive loop would wrap there, and go on beyond what is tested.
  Reg overlaps = test(Opcode::kEq, bound, out.Constant(Type::kI32, INT32_MAX));
  const Reg trips =
      wide(Opcode::kSub, wide(Opcode::kConvert, bound), wide(Opcode::kConvert, counter_));
  std::vector<Reg> addresses;
  for (const Instruction* access : accesses_) {
    addresses.push_back(FirstAddress(out, *access));
    // An index that wrapped on the way, in iterations that skip the access, would be far from this.
    if (!Advances(*access)) continue;
    const Reg first = wide(Opcode::kConvert, FirstValue(out, access->in[1]));
    overlaps = test(Opcode::kOr, overlaps,
                    test(Opcode::kLt, constant(INT32_MAX), wide(Opcode::kAdd, first, trips)));
  }
  for (size_t i = 0; i < accesses_.size(); ++i) {
    for (size_t k = 0; k < i; ++k) {
      const Instruction& one = *accesses_[i];
      const Instruction& other = *accesses_[k];
      if (!IsStore(one) && !IsStore(other)) continue;
      // Of two that keep their distance, all lanes make the earlier first. That changes the order
      // only if the later one is ahead in memory, by less than a vector.
      const bool in_step =
          Advances(one) && Advances(other) && SizeOf(one.kind) == SizeOf(other.kind);
      const auto end_of = [&](size_t which) {
        const Instruction& access = *accesses_[which];
        const Reg count = in_step ? constant(lanes) : Advances(access) ? trips : constant(1);
        return wide(Opcode::kAdd, addresses[which],
                    wide(Opcode::kMul, count, constant(SizeOf(access.kind))));
      };
      const Reg starts_before = test(Opcode::kLt, addresses[i], end_of(k));
      const Reg ends_after = test(Opcode::kLt, addresses[k], in_step ? addresses[i] : end_of(i));
      overlaps = test(Opcode::kOr, overlaps, test(Opcode::kAnd, starts_before, ends_after));
    }
  }
  return overlaps;
}

}  // namespace sunda::lir

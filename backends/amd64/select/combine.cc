#include "backends/amd64/select/combine.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace sunda::amd64 {
namespace {

using lir::Instruction;

MachineOp OpOf(const Instruction& instruction) { return MachineOp::Of(instruction.opcode); }

bool WritesComparisonMask(X86 row) {
  return row == X86::kFCompare || row == X86::kVCompare || row == X86::kVUCompare ||
         row == X86::kVShareBits || row == X86::kVShareNoBit;
}

Instruction Negated(Instruction comparison) {
  MachineOp op = OpOf(comparison);
  if (op.has(kImmediate)) {
    comparison.immediate ^= kIsNot;
  } else {
    op.row = op.row == X86::kVShareBits ? X86::kVShareNoBit : X86::kVShareBits;
  }
  comparison.opcode = op.opcode();
  return comparison;
}

Instruction Masked(Instruction plain, Masking masking, Reg mask, Reg old = kNoReg) {
  MachineOp op = OpOf(plain);
  op.masking = masking;
  plain.opcode = op.opcode();
  for (const Reg first : {mask, old}) {
    if (first == kNoReg) continue;
    std::shift_right(plain.in, std::end(plain.in), 1);
    plain.in[0] = first;
  }
  return plain;
}

int ApplyBitwise(X86 row, int a, int b) {
  return row == X86::kVAnd      ? a & b
         : row == X86::kVAndNot ? ~a & b
         : row == X86::kVOr     ? a | b
                                : a ^ b;
}

class Combiner {
 public:
  explicit Combiner(MachineFunction& machine)
      : machine_(machine),
        function_(machine.function),
        reads_(function_.CountReads()),
        written_before_(function_.registers.size()),
        is_merged_(function_.code.size()) {}

  void Run() {
    for (const lir::Block& block : function_.blocks) {
      block_begin_ = block.begin;
      for (uint32_t i = block.begin; i < block.end; ++i) {
        Instruction& instruction = function_.code[i];
        if (instruction.result == kNoReg) continue;
        if (IsMachineOp(instruction.opcode) && instruction.kind == Kind::kVoid) Visit(instruction);
        written_before_[instruction.result] = i + 1;
      }
    }
    function_.EraseIf([&](uint32_t i) { return is_merged_[i] != 0; });
  }

 private:
  // What computes the register in this block, if nothing else reads it and it can be done later.
  const Instruction* SoleDefinition(Reg reg) const {
    const uint32_t after = written_before_[reg];
    if (after <= block_begin_ || reads_[reg] != 1) return nullptr;
    const Instruction& definition = function_.code[after - 1];
    const auto is_unchanged = [&](Reg in) { return in == kNoReg || written_before_[in] < after; };
    return definition.kind == Kind::kVoid && std::ranges::all_of(definition.in, is_unchanged)
               ? &definition
               : nullptr;
  }

  // Likewise, if it is an op without a mask that `is_wanted`.
  template <typename IsWanted>
  const Instruction* SoleOp(Reg reg, IsWanted is_wanted) const {
    const Instruction* definition = SoleDefinition(reg);
    if (definition == nullptr || !IsMachineOp(definition->opcode)) return nullptr;
    const MachineOp op = OpOf(*definition);
    return op.masking == Masking::kNone && is_wanted(op) ? definition : nullptr;
  }
  const Instruction* SoleRow(Reg reg, X86 row) const {
    return SoleOp(reg, [&](MachineOp op) { return op.row == row; });
  }
  const Instruction* SoleComparison(Reg reg) const {
    return SoleOp(reg, [](MachineOp op) { return WritesComparisonMask(op.row); });
  }

  void Drop(const Instruction& merged) { is_merged_[&merged - function_.code.data()] = 1; }
  void Replace(Instruction& user, const Instruction& merged, Instruction both) {
    Drop(merged);
    both.result = user.result;
    both.position = user.position;
    both.flags = OpOf(both).is_tied() ? lir::kUpdatesInput : 0;
    user = both;
  }

  void Visit(Instruction& user) {
    const MachineOp op = OpOf(user);
    if (op.has(kBitwise)) {
      if (machine_.set.has_ternary_logic && !MergeRotation(user)) MergeLogic(user);
    } else if (op.row == X86::kVChoose) {
      MergeIntoChoice(user);
    } else if (op.row == X86::kVCompare) {
      MergeBitTest(user);
    } else if (op.row == X86::kKNot) {
      if (const Instruction* test = SoleComparison(user.in[0]))
        Replace(user, *test, Negated(*test));
    } else if (op.row == X86::kKAnd || op.row == X86::kKAndNot) {
      MergeComparison(user);
    }
  }

  // x << n | x >>> width - n
  bool MergeRotation(Instruction& user) {
    const MachineOp op = OpOf(user);
    if (op.row != X86::kVOr || op.element < 4) return false;
    for (const int side : {0, 1}) {
      const auto shift = [&](Reg reg, X86 row) {
        return SoleOp(reg, [&](MachineOp by) { return by.row == row && by.element == op.element; });
      };
      const Instruction* left = shift(user.in[side], X86::kVShlBy);
      const Instruction* right = shift(user.in[1 - side], X86::kVUShrBy);
      if (left == nullptr || right == nullptr || left->in[0] != right->in[0] ||
          left->immediate + right->immediate != 8 * op.element) {
        continue;
      }
      Instruction rotation = *left;
      rotation.opcode = MachineOp{X86::kVRotateBy, op.element, op.length}.opcode();
      Drop(*right);
      Replace(user, *left, rotation);
      return true;
    }
    return false;
  }

  void MergeLogic(Instruction& user) {
    const MachineOp op = OpOf(user);
    for (const int side : {0, 1}) {
      const Instruction* inner =
          SoleOp(user.in[side], [](MachineOp candidate) { return candidate.has(kBitwise); });
      if (inner == nullptr) continue;
      // The first input is overwritten, and only the last can be a constant.
      std::array<Reg, 3> inputs = {inner->in[0], inner->in[1], user.in[1 - side]};
      std::ranges::sort(inputs, {}, [&](Reg reg) {
        return std::pair(function_.is_constant(reg) ? UINT32_MAX : reads_[reg], reg);
      });
      if (function_.is_constant(inputs[1])) continue;
      const auto column = [&](Reg reg) {
        return reg == inputs[0] ? 0xF0 : reg == inputs[1] ? 0xCC : 0xAA;
      };
      int columns[2];
      columns[side] = ApplyBitwise(OpOf(*inner).row, column(inner->in[0]), column(inner->in[1]));
      columns[1 - side] = column(user.in[1 - side]);
      Replace(user, *inner,
              {.opcode = MachineOp{X86::kVLogic, op.element, op.length}.opcode(),
               .in = {inputs[0], inputs[1], inputs[2], kNoReg},
               .immediate = ApplyBitwise(op.row, columns[0], columns[1]) & 0xFF});
      return;
    }
  }

  // mask ? x + y : old
  void MergeIntoChoice(Instruction& user) {
    const MachineOp choice = OpOf(user);
    const auto is_maskable = [&](MachineOp op) {
      return op.element == choice.element && op.length == choice.length &&
             (op.has(kMaskable) || (op.has(kBitwise) && op.element >= 4));
    };
    if (const Instruction* negation = SoleRow(user.in[0], X86::kKNot);
        negation != nullptr && !function_.is_constant(user.in[2])) {
      Replace(user, *negation,
              {.opcode = user.opcode, .in = {negation->in[0], user.in[2], user.in[1], kNoReg}});
    }
    const auto [mask, old, chosen, unused] = user.in;
    const Instruction* op = SoleOp(chosen, is_maskable);
    if (op == nullptr) return;
    const Instruction* copy = SoleDefinition(old);
    if (copy != nullptr && copy->opcode == lir::Opcode::kMove &&
        machine_.IsZeroVector(copy->in[0])) {
      Drop(*copy);
      Replace(user, *op, Masked(*op, Masking::kZero, mask));
    } else {
      Replace(user, *op, Masked(*op, Masking::kMerge, mask, old));
    }
  }

  // (x & y) == 0
  void MergeBitTest(Instruction& user) {
    const Instruction* both = SoleRow(user.in[0], X86::kVAnd);
    if (both == nullptr || user.immediate != kIsEqual || !machine_.IsZeroVector(user.in[1])) return;
    const MachineOp op = OpOf(user);
    Instruction test = *both;
    test.opcode = MachineOp{X86::kVShareNoBit, op.element, op.length}.opcode();
    Replace(user, *both, test);
  }

  // mask & x < y
  void MergeComparison(Instruction& user) {
    const bool negates_first = OpOf(user).row == X86::kKAndNot;
    for (int side = 0; side < (negates_first ? 1 : 2); ++side) {
      const Instruction* test = SoleComparison(user.in[side]);
      if (test == nullptr) continue;
      Replace(user, *test,
              Masked(negates_first ? Negated(*test) : *test, Masking::kNarrow, user.in[1 - side]));
      return;
    }
  }

  const MachineFunction& machine_;
  lir::Function& function_;
  const std::vector<uint32_t> reads_;
  std::vector<uint32_t>
      written_before_;  // By register: the index after its last definition so far.
  std::vector<uint8_t> is_merged_;
  uint32_t block_begin_ = 0;
};

}  // namespace

void Combine(MachineFunction& machine) {
  if (machine.set.has_masks() || machine.set.has_ternary_logic) Combiner(machine).Run();
}

}  // namespace sunda::amd64

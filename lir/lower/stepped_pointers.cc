#include "lir/lower/stepped_pointers.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace sunda::lir {
namespace {

constexpr size_t kMaxPointersInLoop = 6;  // Each takes two registers.
constexpr int kMaxIndexDepth = 4;

class Stepper {
 public:
  explicit Stepper(Function& item)
      : item_(item), last_write_(item.registers.size()), preheaders_(item.blocks.size()) {
    for (uint32_t i = 0; i < item.code.size(); ++i) {
      if (item.code[i].result != kNoReg) last_write_[item.code[i].result] = i;
    }
    for (BlockId block = 0; block < item.blocks.size(); ++block) {
      const BlockId next = item.blocks[block].successors[0];
      if (next != kNoBlock && next > block) preheaders_[next] = block;
    }
  }

  void Run() {
    for (const auto [header, latch] : InnermostLoops(item_)) {
      header_ = header;
      latch_ = latch;
      if (AssemblerUnrolls(item_, {header, latch})) ReduceLoop();
    }
    if (!additions_.empty()) Rewrite();
  }

 private:
  const Instruction& DefinitionOf(Reg reg) const { return item_.code[last_write_[reg]]; }

  bool IsInvariant(Reg reg) const {
    const BlockId phi_of = item_.registers[reg].phi_of;
    if (phi_of != kNoBlock) return phi_of < header_;
    return item_.is_constant(reg) || last_write_[reg] < item_.blocks[header_].begin;
  }

  // What the latch adds to a Phi of the header, if that is always the same.
  Reg IncrementOf(Reg phi) const {
    if (item_.registers[phi].phi_of != header_ || last_write_[phi] < item_.blocks[latch_].begin) {
      return kNoReg;
    }
    const Reg next = DefinitionOf(phi).in[0];
    if (item_.is_constant(next)) return kNoReg;
    const Instruction& sum = DefinitionOf(next);
    return sum.opcode == Opcode::kAdd && sum.in[0] == phi && IsInvariant(sum.in[1]) ? sum.in[1]
                                                                                    : kNoReg;
  }

  bool StepsEvenly(Reg reg, int depth) const {
    if (IsInvariant(reg) || IncrementOf(reg) != kNoReg) return true;
    const Instruction& definition = DefinitionOf(reg);
    const auto [left, right, unused, mask] = definition.in;
    const bool is_linear =
        definition.opcode == Opcode::kAdd || definition.opcode == Opcode::kSub ||
        (definition.opcode == Opcode::kShl && IsInvariant(right)) ||
        (definition.opcode == Opcode::kMul && (IsInvariant(left) || IsInvariant(right)));
    return is_linear && depth < kMaxIndexDepth && StepsEvenly(left, depth + 1) &&
           StepsEvenly(right, depth + 1);
  }

  Reg Before(Opcode opcode, Type type, Reg a, Reg b = kNoReg) {
    const Reg result = item_.NewRegister(type);
    additions_[preheaders_[header_]].push_back(
        {.opcode = opcode, .result = result, .in = {a, b, kNoReg, kNoReg}});
    return result;
  }

  Reg FirstValueOf(Reg reg) {
    if (IsInvariant(reg) || item_.registers[reg].phi_of == header_) return reg;
    const Instruction& definition = DefinitionOf(reg);
    const Reg left = FirstValueOf(definition.in[0]);
    return Before(definition.opcode, Type::kI32, left, FirstValueOf(definition.in[1]));
  }

  Reg StepOf(Reg reg) {
    if (IsInvariant(reg)) return item_.NewConstant(Type::kI32, {});
    if (item_.registers[reg].phi_of == header_) return IncrementOf(reg);
    const Instruction& definition = DefinitionOf(reg);
    const bool scales = definition.opcode == Opcode::kMul || definition.opcode == Opcode::kShl;
    const auto part = [&](Reg input) {
      return scales && IsInvariant(input) ? input : StepOf(input);
    };
    const Reg left = part(definition.in[0]);
    return Before(definition.opcode, Type::kI32, left, part(definition.in[1]));
  }

  Reg NewPointer(const Instruction& access) {
    const auto bytes = [&](Reg elements) {
      const Reg product =
          Before(Opcode::kMul, Type::kI64, Before(Opcode::kConvert, Type::kI64, elements),
                 item_.NewConstant(Type::kI64, Value::I64(SizeOf(access.kind))));
      additions_[preheaders_[header_]].back().flags |= kHasNarrowFactors;
      return product;
    };
    const Reg pointer =
        Before(Opcode::kAdd, Type::kI64, access.in[0], bytes(FirstValueOf(access.in[1])));
    const Reg step = bytes(StepOf(access.in[1]));
    additions_[latch_].push_back(
        {.opcode = Opcode::kAdd, .result = pointer, .in = {pointer, step, kNoReg, kNoReg}});
    return pointer;
  }

  void ReduceLoop() {
    const std::span<Instruction> body(&item_.code[item_.blocks[latch_].begin],
                                      &item_.code[item_.blocks[latch_].end - 1]);
    std::map<std::tuple<Reg, Reg, int>, Reg> pointers;
    for (Instruction& access : body) {
      const auto [base, index, value, expected] = access.in;
      if (access.kind == Kind::kVoid || index == kNoReg || IsInvariant(index) ||
          !IsInvariant(base) || !StepsEvenly(index, 0)) {
        continue;
      }
      const std::tuple key(base, index, SizeOf(access.kind));
      if (!pointers.contains(key)) {
        if (pointers.size() == kMaxPointersInLoop) continue;
        pointers[key] = NewPointer(access);
      }
      access.in[0] = pointers[key];
      access.in[1] = kNoReg;
    }
  }

  void Rewrite() {
    const std::vector<Instruction> old = std::exchange(item_.code, {});
    for (BlockId block = 0; block < item_.blocks.size(); ++block) {
      Block& bounds = item_.blocks[block];
      const auto begin = static_cast<uint32_t>(item_.code.size());
      const Instruction& terminator = old[bounds.end - 1];
      item_.code.insert(item_.code.end(), &old[bounds.begin], &terminator);
      if (const auto added = additions_.find(block); added != additions_.end()) {
        for (const Instruction& instruction : added->second) {
          item_.code.emplace_back(instruction).position = terminator.position;
        }
      }
      item_.code.push_back(terminator);
      bounds.begin = begin;
      bounds.end = static_cast<uint32_t>(item_.code.size());
    }
  }

  Function& item_;
  std::vector<uint32_t> last_write_;  // By register.
  std::vector<BlockId> preheaders_;
  std::map<BlockId, std::vector<Instruction>> additions_;  // For the block's end.
  BlockId header_ = 0;
  BlockId latch_ = 0;
};

}  // namespace

bool AssemblerUnrolls(const Function& item, LoopBounds loop) {
  const auto is_call = [](Opcode op) { return op == Opcode::kDiv || op == Opcode::kSqrt; };
  return loop.latch == loop.header + 1 &&
         std::ranges::none_of(CodeOf(item, loop.latch, loop.latch), is_call, &Instruction::opcode);
}

void StepPointers(Function& item) {
  const auto is_in_loop = [](const Block& block) { return block.loop_depth > 0; };
  if (std::ranges::any_of(item.blocks, is_in_loop)) Stepper(item).Run();
}

}  // namespace sunda::lir

#include "lir/loops.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace sunda::lir {
namespace {

const Instruction* DefinitionIn(std::span<const Instruction> code, Reg reg) {
  const auto found = std::ranges::find(code, reg, &Instruction::result);
  return found == code.end() ? nullptr : &*found;
}

bool CountsByOne(const Function& item, std::span<const Instruction> body, Reg counter) {
  const Instruction* move = DefinitionIn(body, counter);
  const Instruction* step = move != nullptr ? DefinitionIn(body, move->in[0]) : nullptr;
  return step != nullptr && step->opcode == Opcode::kAdd && step->in[0] == counter &&
         item.is_constant(step->in[1]) && item.registers[step->in[1]].value.i64() == 1;
}

}  // namespace

std::vector<LoopBounds> AllLoops(const Function& item) {
  std::vector<LoopBounds> loops;
  for (BlockId latch = 1; latch < item.blocks.size(); ++latch) {
    const BlockId header = item.blocks[latch].successors[0];
    if (header <= latch) loops.push_back({header, latch});
  }
  return loops;
}

std::vector<LoopBounds> InnermostLoops(const Function& item) {
  std::vector<LoopBounds> loops;
  BlockId last_latch = 0;
  for (const LoopBounds loop : AllLoops(item)) {
    if (std::exchange(last_latch, loop.latch) < loop.header) loops.push_back(loop);
  }
  return loops;
}

std::optional<CountedLoop> MatchCounter(const Function& item, LoopBounds loop) {
  const auto [header, latch] = loop;
  const std::span<const Instruction> head = CodeOf(item, header, header);
  const Instruction& test = head.front();
  // An inclusive loop leaves if `bound < counter`.
  const bool is_inclusive = item.blocks[header].successors[1] == header + 1;
  const BlockId after = item.blocks[header].successors[is_inclusive ? 0 : 1];
  const auto sets_phi_after = [&](const Instruction& move) {
    return move.opcode == Opcode::kMove && item.registers[move.result].phi_of == after;
  };
  if (header == latch || test.opcode != Opcode::kLt || head.back().in[0] != test.result ||
      after <= latch || item.blocks[header].successors[is_inclusive ? 1 : 0] != header + 1 ||
      !std::all_of(head.begin() + 1, head.end() - 1, sets_phi_after)) {
    return std::nullopt;
  }

  const std::span<const Instruction> body = CodeOf(item, header + 1, latch);
  const auto reads_test = [&](const Instruction& instruction) {
    return std::ranges::count(instruction.in, test.result) != 0;
  };
  const CountedLoop counted{loop, test.in[is_inclusive ? 1 : 0], test.in[is_inclusive ? 0 : 1],
                            std::ranges::any_of(body, reads_test)};
  if (item.type(counted.counter) != Type::kI32 || !CountsByOne(item, body, counted.counter) ||
      item.registers[counted.counter].phi_of != header ||
      DefinitionIn(body, counted.bound) != nullptr) {
    return std::nullopt;
  }
  return counted;
}

Reg EmitLimit(FunctionWriter& out, Reg bound, int32_t reach, int32_t lowest) {
  if (const Register known = out.function().registers[bound]; known.is_constant) {
    return out.Constant(Type::kI32, std::max(known.value.i32(), lowest + reach) - reach);
  }
  bound = out.Compute(Opcode::kMax, Type::kI32, bound, out.Constant(Type::kI32, lowest + reach));
  return out.Compute(Opcode::kSub, Type::kI32, bound, out.Constant(Type::kI32, reach));
}

}  // namespace sunda::lir

#include "lir/dry_run.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sunda::lir {
namespace {

// A load may give something else the second time: the dry run lacks the stores, and other threads
// can reach any memory but the launch heap.
bool BranchesRepeat(const Function& iteration, Reg heap) {
  std::vector<bool> may_differ(iteration.registers.size());
  const auto differs = [&](Reg reg) { return reg != kNoReg && may_differ[reg]; };
  for (bool changed = true; changed;) {
    changed = false;
    for (const Instruction& instruction : iteration.code) {
      const bool is_fixed = instruction.kind == Kind::kVoid ||
                            (instruction.in[0] == heap && (instruction.flags & kReadOnly) != 0);
      if (is_fixed && std::ranges::none_of(instruction.in, differs)) continue;
      if (instruction.opcode == Opcode::kBranch) return false;
      if (instruction.result == kNoReg || may_differ[instruction.result]) continue;
      may_differ[instruction.result] = changed = true;
    }
  }
  return true;
}

}  // namespace

std::optional<Function> SplitOffDryRun(Function& iteration, Reg heap) {
  std::vector<Block>& blocks = iteration.blocks;
  const auto is_exit = [&](BlockId block) { return block != kNoBlock && blocks[block].is_cold; };
  const auto always_leaves = [&](const Block& block) { return is_exit(block.successors[0]); };
  if (std::ranges::any_of(blocks, always_leaves) || !BranchesRepeat(iteration, heap)) {
    return std::nullopt;
  }

  Function dry_run = iteration;
  dry_run.EraseIf([&](uint32_t i) { return iteration.code[i].opcode == Opcode::kStore; });
  for (Block& block : blocks) {
    if (!is_exit(block.successors[1])) continue;
    Instruction& guard = iteration.code[block.end - 1];
    guard = {.opcode = Opcode::kJump, .position = guard.position};
    block.successors[1] = kNoBlock;
  }
  std::erase_if(blocks, [](const Block& block) { return block.is_cold; });
  iteration.code.resize(blocks.back().end);
  return dry_run;
}

}  // namespace sunda::lir

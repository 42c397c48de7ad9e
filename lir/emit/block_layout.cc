#include "lir/emit/block_layout.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace sunda::lir {
namespace {

constexpr uint32_t kMaxRepeatedInstructions = 6;

// For each block, the block that a jump to it may go to instead.
std::vector<BlockId> FindDestinations(const Function& function) {
  const auto only_jumps = [&](BlockId id) {
    return id != 0 && function.code[function.blocks[id].begin].opcode == Opcode::kJump;
  };
  std::vector<BlockId> destinations(function.blocks.size());
  for (auto id = static_cast<BlockId>(destinations.size()); id-- > 0;) {
    destinations[id] = id;
    if (!only_jumps(id)) continue;
    const BlockId successor = function.blocks[id].successors[0];
    if (successor > id) {
      destinations[id] = destinations[successor];
    } else if (!only_jumps(successor)) {  // An empty endless loop keeps one block.
      destinations[id] = successor;
    }
  }
  return destinations;
}

// The loop header that `id` jumps back to, if that is only a short test.
BlockId HeaderToRepeat(const Function& function, BlockId id) {
  const Block& latch = function.blocks[id];
  if (function.code[latch.end - 1].opcode != Opcode::kJump || latch.successors[0] > id) {
    return kNoBlock;
  }
  const Block& header = function.blocks[latch.successors[0]];
  const bool is_short_test = function.code[header.end - 1].opcode == Opcode::kBranch &&
                             header.end - header.begin <= kMaxRepeatedInstructions;
  return is_short_test ? latch.successors[0] : kNoBlock;
}

// Whether the block branches on a comparison that has an Opposite and serves nothing else.
bool CanInvertTest(const Function& function, const Block& block,
                   const std::vector<uint32_t>& uses) {
  if (block.end - block.begin < 2) return false;
  const Instruction& test = function.code[block.end - 2];
  return (test.opcode == Opcode::kLt || test.opcode == Opcode::kLe) &&
         test.result == function.code[block.end - 1].in[0] && uses[test.result] == 1 &&
         IsInteger(function.type(test.in[0]));
}

}  // namespace

Instruction Opposite(Instruction comparison) {
  comparison.opcode = comparison.opcode == Opcode::kLt ? Opcode::kLe : Opcode::kLt;
  std::swap(comparison.in[0], comparison.in[1]);
  return comparison;
}

std::vector<PlacedBlock> LayOutBlocks(const Function& function) {
  const std::vector<BlockId> destinations = FindDestinations(function);
  const std::vector<uint32_t> uses = function.CountReads();
  std::vector<PlacedBlock> layout;
  layout.reserve(function.blocks.size());
  std::vector<uint32_t> places(function.blocks.size());
  for (const bool cold : {false, true}) {
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      if (destinations[id] != id || (id != 0 && function.blocks[id].is_cold) != cold) continue;
      places[id] = static_cast<uint32_t>(layout.size());
      layout.push_back({id, HeaderToRepeat(function, id)});
    }
  }

  for (size_t place = 0; place < layout.size(); ++place) {
    PlacedBlock& placed = layout[place];
    const Block& block = function.blocks[placed.last()];
    const Instruction& last = function.code[block.end - 1];
    const BlockId next = place + 1 < layout.size() ? layout[place + 1].id : kNoBlock;
    if (last.opcode == Opcode::kReturn) continue;

    if (last.opcode == Opcode::kJump) {
      placed.jump = destinations[block.successors[0]];
    } else if (last.in[0] != kNoReg && function.is_constant(last.in[0])) {  // x86 tests its flags.
      const bool holds = function.registers[last.in[0]].value.bits != 0;
      placed.jump = destinations[block.successors[holds ? 0 : 1]];
    } else {
      placed.branch = destinations[block.successors[0]];
      placed.jump = destinations[block.successors[1]];
      if (placed.branch == next) {
        std::swap(placed.branch, placed.jump);
        placed.has_opposite_test = CanInvertTest(function, block, uses);
        placed.branch_if = placed.has_opposite_test;
      }
    }
    if (placed.jump == next) placed.jump = kNoBlock;
    for (const BlockId target : {placed.branch, placed.jump}) {
      if (target != kNoBlock) layout[places[target]].is_target = true;
    }
  }
  return layout;
}

}  // namespace sunda::lir

#include "lir/block_layout.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace sunda::lir {
namespace {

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

}  // namespace

std::vector<PlacedBlock> LayOutBlocks(const Function& function) {
  const std::vector<BlockId> destinations = FindDestinations(function);
  std::vector<PlacedBlock> layout;
  layout.reserve(function.blocks.size());
  std::vector<uint32_t> places(function.blocks.size());
  for (const bool cold : {false, true}) {
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      if (destinations[id] != id || (id != 0 && function.blocks[id].is_cold) != cold) continue;
      places[id] = static_cast<uint32_t>(layout.size());
      layout.push_back({id});
    }
  }

  for (size_t place = 0; place < layout.size(); ++place) {
    PlacedBlock& placed = layout[place];
    const Block& block = function.blocks[placed.id];
    const Instruction& last = function.code[block.end - 1];
    const BlockId next = place + 1 < layout.size() ? layout[place + 1].id : kNoBlock;
    if (last.opcode == Opcode::kReturn) continue;

    if (last.opcode == Opcode::kJump) {
      placed.jump = destinations[block.successors[0]];
    } else if (const Register& condition = function.registers[last.in[0]]; condition.is_constant) {
      placed.jump = destinations[block.successors[condition.value.bits != 0 ? 0 : 1]];
    } else {
      placed.branch = destinations[block.successors[0]];
      placed.jump = destinations[block.successors[1]];
      if (placed.branch == next) {
        std::swap(placed.branch, placed.jump);
        placed.branch_if = false;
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

#include "java/frontend/local_liveness.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace sunda::jvm {

LocalLiveness::LocalLiveness(const BasicBlocks& blocks, uint32_t slot_count)
    : words_((slot_count + 63) / 64), bits_(size_t{blocks.count()} * kSetCount * words_) {
  for (uint32_t block = 0; block < blocks.count(); ++block) Scan(block, blocks.instructions(block));
  for (size_t word = 0; word < words_; ++word) {
    while (Propagate(blocks, word)) {
    }
    FindCarried(blocks, word);
  }
}

void LocalLiveness::Scan(uint32_t block, std::span<const Instruction> instructions) {
  for (const Instruction& instruction : instructions) {
    const bool increments = instruction.action == Action::kIncrement;
    const bool reads = increments || instruction.action == Action::kLoadLocal;
    const bool writes = increments || instruction.action == Action::kStoreLocal;
    if (!reads && !writes) continue;
    const size_t word = instruction.index() / 64;
    const uint64_t bit = uint64_t{1} << (instruction.index() % 64);
    uint64_t& assigned = Word(block, kAssigned, word);
    if (reads) Word(block, kLive, word) |= bit & ~assigned;
    if (writes) assigned |= bit;
  }
}

// One backward pass. Returns whether it changed a header, which blocks already passed can reach.
bool LocalLiveness::Propagate(const BasicBlocks& blocks, size_t word) {
  bool changed = false;
  for (uint32_t block = blocks.count(); block-- > 0;) {
    uint64_t live = 0;
    for (const uint32_t next : blocks.successors(block)) live |= Word(next, kLive, word);
    live &= ~Word(block, kAssigned, word);
    for (const uint32_t handler : blocks.handlers(block)) live |= Word(handler, kLive, word);
    uint64_t& known = Word(block, kLive, word);
    live |= known;
    changed |= live != known && blocks.loop_end(block) != 0;
    known = live;
  }
  return changed;
}

// Backwards, so that an inner loop is summed up already and can be stepped over.
void LocalLiveness::FindCarried(const BasicBlocks& blocks, size_t word) {
  for (uint32_t header = blocks.count(); header-- > 0;) {
    uint64_t& assigned = Word(header, kAssigned, word);
    for (uint32_t block = header + 1; block < blocks.loop_end(header);
         block = std::max(block + 1, blocks.loop_end(block))) {
      assigned |= Word(block, kAssigned, word);
    }
    Word(header, kCarried, word) = assigned & Word(header, kLive, word);
  }
}

}  // namespace sunda::jvm

// Which locals are live at the start of each block, and which of those a loop assigns. The first
// are all that an edge must carry, and the second are all that need a Phi at the loop's header.

#ifndef SUNDA_JAVA_FRONTEND_LOCAL_LIVENESS_H_
#define SUNDA_JAVA_FRONTEND_LOCAL_LIVENESS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "java/frontend/basic_blocks.h"

namespace sunda::jvm {

// A set of local slots, as bits.
using Slots = std::span<const uint64_t>;

template <typename Visit>
void ForEachSlot(Slots slots, Visit visit) {
  for (size_t word = 0; word < slots.size(); ++word) {
    for (uint64_t bits = slots[word]; bits != 0; bits &= bits - 1) {
      visit((word * 64) + std::countr_zero(bits));
    }
  }
}

class LocalLiveness {
 public:
  // Takes space for three bits per block and slot.
  LocalLiveness(const BasicBlocks& blocks, uint32_t slot_count);

  Slots live_at(uint32_t block) const { return {bits_.data() + Offset(block, kLive), words_}; }
  Slots carried_by(uint32_t header) const {
    return {bits_.data() + Offset(header, kCarried), words_};
  }

 private:
  enum Set : uint8_t { kLive, kAssigned, kCarried, kSetCount };

  size_t Offset(uint32_t block, Set set) const {
    return ((size_t{block} * kSetCount) + set) * words_;
  }
  uint64_t& Word(uint32_t block, Set set, size_t word) { return bits_[Offset(block, set) + word]; }

  void Scan(uint32_t block, std::span<const Instruction> instructions);
  bool Propagate(const BasicBlocks& blocks, size_t word);
  void FindCarried(const BasicBlocks& blocks, size_t word);

  size_t words_;
  std::vector<uint64_t> bits_;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_LOCAL_LIVENESS_H_

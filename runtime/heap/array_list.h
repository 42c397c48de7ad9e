// The arrays of primitives that a launch pins, and what its kernel does with each.

#ifndef SUNDA_RUNTIME_HEAP_ARRAY_LIST_H_
#define SUNDA_RUNTIME_HEAP_ARRAY_LIST_H_

#include <cstdint>
#include <vector>

#include "abi/kernel_interface.h"
#include "runtime/host.h"

namespace sunda {

// Through all the parameters and paths that lead to the array.
struct ArrayUse {
  bool reads = false;
  bool writes_every_item = false;
  // Where the kernel finds the elements. A device with memory of its own sets it; left at zero,
  // they are used in place.
  uint64_t copy = 0;
};

inline bool Touches(HeapUse use) { return use.reads || use.changes(); }

struct ArrayList {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t Add(Value array, Kind element, int32_t length) {
    arrays.push_back({array, element, length});
    uses.emplace_back();
    return static_cast<uint32_t>(arrays.size() - 1);
  }

  void Use(uint32_t index, HeapUse use, bool writes_every_item) {
    PinnedArray& array = arrays[index];
    array.only_adds = !use.writes && (array.writes ? array.only_adds : use.adds);
    array.writes |= use.changes();
    uses[index].reads |= use.reads || use.adds;
    uses[index].writes_every_item |= writes_every_item;
  }

  // The address of the elements on the device, once they are pinned and copied. Zero for kNone.
  uint64_t AddressOf(uint32_t index) const {
    if (index == kNone) return 0;
    if (arrays[index].resident != 0) return arrays[index].resident;
    if (uses[index].copy != 0) return uses[index].copy;
    return std::bit_cast<uint64_t>(arrays[index].elements);
  }

  std::vector<PinnedArray> arrays;
  std::vector<ArrayUse> uses;  // In the same order.
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_ARRAY_LIST_H_

// Elements as the runtime moves them: as unsigned integers of their size.

#ifndef SUNDA_RUNTIME_SUPPORT_ELEMENT_TYPE_H_
#define SUNDA_RUNTIME_SUPPORT_ELEMENT_TYPE_H_

#include <cstddef>
#include <cstdint>

namespace sunda {

// Calls `function` with a zero of the unsigned type that has `size` bytes, so that an element is
// moved by one instruction.
template <typename Function>
void WithElementType(size_t size, Function function) {
  switch (size) {
    case 1: function(uint8_t{0}); break;
    case 2: function(uint16_t{0}); break;
    case 4: function(uint32_t{0}); break;
    default: function(uint64_t{0});
  }
}

}  // namespace sunda

#endif  // SUNDA_RUNTIME_SUPPORT_ELEMENT_TYPE_H_

// Kinds of elements, as the runtime moves them.

#ifndef SUNDA_RUNTIME_ELEMENT_TYPE_H_
#define SUNDA_RUNTIME_ELEMENT_TYPE_H_

#include <cstddef>
#include <cstdint>

#include "graph/types.h"

namespace sunda {

// Whether an access of the kind `access` is meant for such elements.
constexpr bool IsAccessibleAs(Kind element, Kind access) {
  return SizeOf(element) == SizeOf(access) && TypeOf(element) == TypeOf(access);
}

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

#endif  // SUNDA_RUNTIME_ELEMENT_TYPE_H_

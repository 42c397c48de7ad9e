// Turns an element's size into a type, so that it is moved by one instruction.

#ifndef SUNDA_RUNTIME_ELEMENT_TYPE_H_
#define SUNDA_RUNTIME_ELEMENT_TYPE_H_

#include <cstddef>
#include <cstdint>

namespace sunda {

// Calls `function` with a zero of the unsigned type that has `size` bytes.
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

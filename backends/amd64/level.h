// The instruction sets that the back end writes.

#ifndef SUNDA_BACKENDS_AMD64_LEVEL_H_
#define SUNDA_BACKENDS_AMD64_LEVEL_H_

#include <cstdint>

namespace sunda::amd64 {

enum class Level : uint8_t { kAvx2, kAvx512 };

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_LEVEL_H_

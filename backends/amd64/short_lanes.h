// Finds the values that are best kept in 16-bit lanes, of which a vector has twice as many: those
// that come from bytes and shorts, and are sure to fit. A mask counts as a value from -1 to 0.

#ifndef SUNDA_BACKENDS_AMD64_SHORT_LANES_H_
#define SUNDA_BACKENDS_AMD64_SHORT_LANES_H_

#include <cstdint>
#include <vector>

#include "lir/lir.h"

namespace sunda::amd64 {

inline constexpr int kShortsPerVector = 16;

// The ways in which 16 bits may be read, to give the value.
enum ShortFit : uint8_t { kFitsSigned = 1, kFitsUnsigned = 2 };

// By register of code in lanes: some ShortFits, or 0. It is empty if no value is short. A short
// value is a constant, or has one definition, which is a load or has only short inputs.
std::vector<uint8_t> FindShortValues(const lir::Function& function);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_SHORT_LANES_H_

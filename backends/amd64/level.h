// The instruction sets that the back end writes, as data. The selector asks what a set has, and
// never which one it is.

#ifndef SUNDA_BACKENDS_AMD64_LEVEL_H_
#define SUNDA_BACKENDS_AMD64_LEVEL_H_

#include <cstdint>
#include <string_view>

namespace sunda::amd64 {

// kAvx2 includes FMA, BMI1, BMI2, LZCNT and POPCNT. kAvx512 adds F, VL, DQ, BW, CD, VBMI and
// VPOPCNTDQ, as in Ice Lake and Zen 4.
enum class Level : uint8_t { kAvx2, kAvx512 };

struct InstructionSet {
  std::string_view name;
  int vector_bytes;
  int vector_registers;
  int mask_registers = 0;  // Without any, a mask is a vector whose lanes are all ones or all zeros.
  bool has_long_arithmetic = false;  // Products, signed shifts, Min, Max, Abs and conversions.
  bool has_bit_counts = false;       // PopCount and LeadingZeros in lanes.
  bool has_permutes = false;         // Of elements of any size, across two whole registers.
  bool has_scatters = false;
  bool has_ternary_logic = false;  // And rotations.

  constexpr bool has_masks() const { return mask_registers > 0; }
};

inline constexpr InstructionSet kInstructionSets[] = {
    {.name = "AVX2", .vector_bytes = 32, .vector_registers = 16},
    {.name = "AVX-512",
     .vector_bytes = 64,
     .vector_registers = 32,
     .mask_registers = 7,  // An instruction cannot be masked by k0.
     .has_long_arithmetic = true,
     .has_bit_counts = true,
     .has_permutes = true,
     .has_scatters = true,
     .has_ternary_logic = true},
};

constexpr const InstructionSet& InstructionSetOf(Level level) {
  return kInstructionSets[static_cast<int>(level)];
}

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_LEVEL_H_

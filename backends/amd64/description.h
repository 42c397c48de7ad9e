// What the phases are told about each level: its native ops, its vectors and their costs.

#ifndef SUNDA_BACKENDS_AMD64_DESCRIPTION_H_
#define SUNDA_BACKENDS_AMD64_DESCRIPTION_H_

#include "backends/amd64/level.h"
#include "graph/capabilities.h"
#include "graph/vector_unit.h"

namespace sunda::amd64 {

constexpr Capabilities CapabilitiesOf(Level level) {
  return {.pop_count = true,
          .zero_counts = InstructionSetOf(level).has_bit_counts,
          .mul_high = true,
          .calls_routines = true};
}

inline constexpr VectorUnit kAvx2Unit = {
    .bits = 256,
    .registers = 16,
    .fewest_lanes = 8,
    .masks_narrow_accesses = false,
    .converts_longs = false,
    .permutes = false,
    .costs = {.long_product = 2.5,
              .long_high_product = 6,
              .long_pop_count = 3.5,
              .int_pop_count = 4,
              .rank = 8,
              .consecutive = 0.125,
              .channel = 0.375,
              .row_element = 0.375,
              .strided_load = 1,
              .strided_store = 1.25,
              .gather = 2,
              .narrow_gather = 2.5,
              .scatter = 2.5,
              .masked_scatter = 4,
              .own_array = 1.75,
              .one_at_a_time = 5,
              .lane_transfer = 1},
};

inline constexpr VectorUnit kAvx512Unit = {
    .bits = 512,
    .registers = 32,
    .fewest_lanes = 8,
    .masks_narrow_accesses = true,
    .converts_longs = true,
    .permutes = true,
    .costs = {.long_product = 1,
              .long_high_product = 6,
              .long_pop_count = 0.5,
              .int_pop_count = 0.5,
              .rank = 4,
              .consecutive = 0.0625,
              .channel = 0.125,
              .row_element = 0.375,
              .strided_load = 1,
              .strided_store = 1.25,
              .gather = 2,
              .narrow_gather = 2.25,
              .scatter = 2.5,
              .masked_scatter = 3,
              .own_array = 1.75,
              .one_at_a_time = 5,
              .lane_transfer = 1},
};

constexpr const VectorUnit& VectorUnitOf(Level level) {
  return level == Level::kAvx512 ? kAvx512Unit : kAvx2Unit;
}

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_DESCRIPTION_H_

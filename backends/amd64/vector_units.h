// What the vectorizer is told about each level.

#ifndef SUNDA_BACKENDS_AMD64_VECTOR_UNITS_H_
#define SUNDA_BACKENDS_AMD64_VECTOR_UNITS_H_

#include "backends/amd64/level.h"
#include "graph/vector_unit.h"

namespace sunda::amd64 {

inline constexpr VectorUnit kAvx2Unit = {
    .bits = 256,
    .registers = 16,
    .fewest_lanes = 8,
    .masks_narrow_accesses = false,
    .converts_longs = false,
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

constexpr const VectorUnit& VectorUnitOf(Level /*level*/) { return kAvx2Unit; }

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_VECTOR_UNITS_H_

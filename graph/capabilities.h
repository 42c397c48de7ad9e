// What a target does by itself. The compiler expands the other arithmetic ops into these.

#ifndef SUNDA_GRAPH_CAPABILITIES_H_
#define SUNDA_GRAPH_CAPABILITIES_H_

#include <cstdint>

#include "graph/ops.h"
#include "graph/types.h"

namespace sunda {

// Every target has the arithmetic that is not named here.
struct Capabilities {
  bool pop_count = false;
  bool zero_counts = false;  // LeadingZeros and TrailingZeros.
  bool reverse_bits = false;
  bool mul_high = false;
  bool float_min_max = false;
  bool saturating_convert = false;  // Convert from float to integer. Without it, Truncate instead.
  bool calls_routines = false;      // OrRoutine and Lookup, which nothing can stand in for.

  // What it wants of the loop phases.
  bool steps_pointers = false;    // Only where arrays cannot move while a kernel runs.
  uint32_t unrolled_trips = 1;    // At most, of a loop that its assembler does not unroll.
  uint32_t jammed_trips = 4;      // Of a loop whose inner loop then shares a load among them.
  bool predicates_loads = false;  // It has MaskedLoad with one lane, and gains by it.

  constexpr bool has(Op op, Type result, Type operand) const {
    switch (op) {
      case Op::kPopCount: return pop_count;
      case Op::kLeadingZeros:
      case Op::kTrailingZeros: return zero_counts;
      case Op::kReverseBits: return reverse_bits;
      case Op::kMulHigh: return mul_high;
      case Op::kMin:
      case Op::kMax: return float_min_max || IsInteger(result);
      case Op::kConvert: return saturating_convert || IsFloat(result) || IsInteger(operand);
      default: return true;
    }
  }
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_CAPABILITIES_H_

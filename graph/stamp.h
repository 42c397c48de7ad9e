// What is known about a value wherever it is used: its range, and which bits can be set.

#ifndef SUNDA_GRAPH_STAMP_H_
#define SUNDA_GRAPH_STAMP_H_

#include <cstdint>

#include "graph/ops.h"
#include "graph/types.h"

namespace sunda {

// A condition or a reference has a range within [0, 1], where 0 is false or null. A float's stamp
// says nothing. A vector's holds in each lane whose value is of use. A stamp with `low > high` is
// empty: the value is never computed.
struct Stamp {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
  uint64_t possible_ones = UINT64_MAX;  // Sign-extended, like the value.

  static Stamp Any(Type type);
  static Stamp Of(Kind kind);
  static Stamp Between(int64_t low, int64_t high);
  static constexpr Stamp Exactly(int64_t value) {
    return {value, value, static_cast<uint64_t>(value)};
  }
  static constexpr Stamp Empty() { return {1, 0, 0}; }

  bool is_empty() const { return low > high; }
  bool is_exact() const { return low == high; }
  bool Contains(int64_t value) const { return low <= value && value <= high; }
};

// Holds for a value that has one stamp or the other.
Stamp Union(const Stamp& a, const Stamp& b);
// Holds for a value that has both.
Stamp Intersect(const Stamp& a, const Stamp& b);

// The stamp of an arithmetic op's result. `operand` is the type of its first input; inputs that the
// op does not have are ignored.
Stamp StampOf(Op op, Type type, Type operand, const Stamp& a, const Stamp& b, const Stamp& c);

// Narrows `value`, one side of an integer comparison whose outcome is known, given the other side.
Stamp Refine(const Stamp& value, Op comparison, bool value_is_left, bool outcome,
             const Stamp& other);

}  // namespace sunda

#endif  // SUNDA_GRAPH_STAMP_H_

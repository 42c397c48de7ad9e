// The body of one function of a random program.

#ifndef SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_
#define SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "graph/tests/support.h"

namespace sunda {

// What the functions of one program agree on. They all have the same parameters:
//
//   width, height, small, the scalars..., the arrays..., the indices...
//
// `width` and `height` are the range's, and `small` is below 12. The last array is owned, of
// integers, and a function mixes its variables into it as it returns.
struct ProgramShape {
  static constexpr uint32_t kWidth = 0, kHeight = 1, kSmall = 2, kFirstScalar = 3;
  // An index that is meant to be in bounds of a shared array is below this plus twice the items.
  static constexpr int kSharedSlack = 48;

  std::vector<Declared> parameters;
  std::vector<bool> is_owned;  // By parameter.
  uint32_t first_array = 0;
  uint32_t first_index = 0;
  int stride = 1;  // Item n owns that many elements, from n * stride.
  bool may_trap = false;
  std::vector<Overload> overloads;
};

inline bool Chance(int percent, Random& random) {
  return static_cast<int>(random() % 100) < percent;
}

StructuredGraph MakeRandomFunction(const Method& method, const ProgramShape& shape,
                                   std::span<const Method> callees, int statements, Random& random);

}  // namespace sunda

#endif  // SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_

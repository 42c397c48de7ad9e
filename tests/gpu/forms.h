// Every arithmetic op at every type that it has, and the values that are most often got wrong.

#ifndef SUNDA_TESTS_GPU_FORMS_H_
#define SUNDA_TESTS_GPU_FORMS_H_

#include <array>
#include <cstddef>
#include <vector>

#include "graph/ops.h"
#include "graph/types.h"

namespace sunda {

struct Form {
  Op op;
  Type result;
  std::vector<Type> inputs;
};

std::vector<Op> ArithmeticOps();
// Without references, which are i32 to a back end.
std::vector<Form> FormsOf(Op op);

inline constexpr size_t kEdgeCount = 20;
std::array<Value, kEdgeCount> EdgesOf(Type type);

}  // namespace sunda

#endif  // SUNDA_TESTS_GPU_FORMS_H_

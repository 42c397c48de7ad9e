#include "tests/gpu/forms.h"

#include <cstdint>
#include <iterator>
#include <limits>

#include "graph/signature.h"

namespace sunda {
namespace {

template <typename T>
constexpr std::array<T, kEdgeCount> IntegerEdges() {
  constexpr T kMin = std::numeric_limits<T>::min();
  constexpr T kMax = std::numeric_limits<T>::max();
  return {0,         1,        -1,  2,    -3,   7,        31,       32,       63,
          64,        -8,       300, kMin, kMax, kMin + 1, kMin / 2, kMax / 3, kMax / 64 + 2,
          0x1000001, INT32_MIN};
}

template <typename T>
constexpr std::array<T, kEdgeCount> FloatEdges() {
  using Limits = std::numeric_limits<T>;
  constexpr T kNearOne =
      1 + Limits::epsilon();  // Its square tells a fused product from a rounded one.
  return {0,
          -T{0},
          1,
          -1,
          0.5,
          -0.5,
          2.5,
          -3.5,
          kNearOne,
          -1 - 2 * Limits::epsilon(),
          0x1p31,
          -0x1p32,
          0x1p63,
          -0x1p64,
          Limits::denorm_min(),
          Limits::min(),
          Limits::max(),
          Limits::infinity(),
          -Limits::infinity(),
          Limits::quiet_NaN()};
}

}  // namespace

std::vector<Op> ArithmeticOps() {
  std::vector<Op> ops;
  for (size_t op = 0; op < std::size(kOpTable); ++op) {
    if (Has(static_cast<Op>(op), kArithmetic)) ops.push_back(static_cast<Op>(op));
  }
  return ops;
}

std::vector<Form> FormsOf(Op op) {
  constexpr Type kTypes[] = {Type::kBool, Type::kI32, Type::kI64, Type::kF32, Type::kF64};
  std::vector<Form> forms;
  for (const Type operand : kTypes) {
    if (op == Op::kZeroExtend && operand != Type::kI32) continue;
    for (const Type result : kTypes) {
      const Typing typing = TypingOf({}, {.op = op, .type = result}, operand);
      if (typing.result == result && Admits(op, operand, result)) {
        forms.push_back({op, result, typing.inputs});
      }
    }
  }
  return forms;
}

std::array<Value, kEdgeCount> EdgesOf(Type type) {
  std::array<Value, kEdgeCount> edges;
  for (size_t i = 0; i < kEdgeCount; ++i) {
    switch (type) {
      case Type::kBool: edges[i] = Value::Bool(IntegerEdges<int32_t>()[i] < 0); break;
      case Type::kI32: edges[i] = Value::I32(IntegerEdges<int32_t>()[i]); break;
      case Type::kI64: edges[i] = Value::I64(IntegerEdges<int64_t>()[i]); break;
      case Type::kF32: edges[i] = Value::F32(FloatEdges<float>()[i]); break;
      default: edges[i] = Value::F64(FloatEdges<double>()[i]);
    }
  }
  return edges;
}

}  // namespace sunda

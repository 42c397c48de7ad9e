// Folding rules for floats. Each keeps every bit of the result, -0 included; NaN stays some NaN.

#include <cmath>

#include "graph/fold.h"

namespace sunda {

NodeId FoldFloat(Builder& b, const Candidate& node) {
  const auto [op, type, x, y, z] = node;
  const Node input = b.graph()[x];
  // -(-x)  =>  x
  if (op == Op::kNeg && input.op == Op::kNeg) return input.in[0];
  // abs(-x)  =>  abs(x)
  if (op == Op::kAbs && (input.op == Op::kNeg || input.op == Op::kAbs)) {
    return b.Unary(Op::kAbs, input.in[0]);
  }

  if (y == kNoNode || !IsConstant(b.graph(), y)) return kNoNode;
  const Value value = b.graph()[y].value();
  const double c = type == Type::kF32 ? value.f32() : value.f64();
  // x - 0  =>  x
  if (op == Op::kSub && value.bits == 0) return x;
  // x * 1  =>  x
  if ((op == Op::kMul || op == Op::kDiv) && c == 1) return x;
  // x * 2  =>  x + x
  if (op == Op::kMul && c == 2) return b.Binary(Op::kAdd, x, x);
  // x / 2^n  =>  x * 2^-n, if both constants are normal
  int exponent = 0;
  if (op == Op::kDiv && std::fabs(std::frexp(c, &exponent)) == 0.5 && std::abs(exponent) < 120) {
    return b.Binary(Op::kMul, x,
                    type == Type::kF32 ? b.F32(static_cast<float>(1 / c)) : b.F64(1 / c));
  }
  return kNoNode;
}

}  // namespace sunda

#include "graph/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/check.h"
#include "graph/stamp.h"

namespace sunda {
namespace {

Value ValueOf(int32_t x) { return Value::I32(x); }
Value ValueOf(int64_t x) { return Value::I64(x); }
Value ValueOf(float x) { return Value::F32(x); }
Value ValueOf(double x) { return Value::F64(x); }

// Rounds or wraps once, straight from the source type.
template <typename T>
Value Cast(Type type, T x) {
  switch (type) {
    case Type::kI32: return ValueOf(static_cast<int32_t>(x));
    case Type::kI64: return ValueOf(static_cast<int64_t>(x));
    case Type::kF32: return ValueOf(static_cast<float>(x));
    default: return ValueOf(static_cast<double>(x));
  }
}

template <typename Signed>
Value EvaluateInteger(Op op, Type type, Signed x, Signed y) {
  using Unsigned = std::make_unsigned_t<Signed>;
  constexpr int kWidth = std::numeric_limits<Unsigned>::digits;
  const auto ux = static_cast<Unsigned>(x);
  const auto uy = static_cast<Unsigned>(y);
  const auto wrap = [](auto bits) { return ValueOf(static_cast<Signed>(bits)); };
  switch (op) {
    case Op::kAdd: return wrap(ux + uy);
    case Op::kSub: return wrap(ux - uy);
    case Op::kMul: return wrap(ux * uy);
    case Op::kDiv: return y == -1 ? wrap(-ux) : wrap(y == 0 ? x : x / y);
    case Op::kRem: return wrap(y == 0 || y == -1 ? 0 : x % y);
    case Op::kMulHigh: return wrap(static_cast<__int128>(x) * y >> kWidth);
    case Op::kNeg: return wrap(-ux);
    case Op::kAbs: return wrap(x < 0 ? -ux : ux);
    case Op::kMin: return wrap(std::min(x, y));
    case Op::kMax: return wrap(std::max(x, y));
    case Op::kAnd: return wrap(x & y);
    case Op::kOr: return wrap(x | y);
    case Op::kXor: return wrap(x ^ y);
    case Op::kNot: return type == Type::kBool ? Value::Bool(x == 0) : wrap(~x);
    case Op::kShl: return wrap(ux << uy % kWidth);
    case Op::kShr: return wrap(x >> uy % kWidth);
    case Op::kUShr: return wrap(ux >> uy % kWidth);
    case Op::kPopCount: return wrap(std::popcount(ux));
    case Op::kLeadingZeros: return wrap(std::countl_zero(ux));
    case Op::kTrailingZeros: return wrap(std::countr_zero(ux));
    case Op::kReverseBits: {
      Unsigned reversed = 0;
      for (int bit = 0; bit < kWidth; ++bit) reversed = reversed << 1 | (ux >> bit & 1);
      return wrap(reversed);
    }
    case Op::kEq: return Value::Bool(x == y);
    case Op::kNe: return Value::Bool(x != y);
    case Op::kLt: return Value::Bool(x < y);
    case Op::kLe: return Value::Bool(x <= y);
    case Op::kBelow: return Value::Bool(ux < uy);
    case Op::kConvert: return Cast(type, x);
    case Op::kZeroExtend: return {ux};
    default: SUNDA_UNREACHABLE();
  }
}

template <typename Float>
Value ToInteger(Op op, Type type, Float x) {
  const Stamp range = Stamp::Any(type);
  const auto limit = -static_cast<Float>(range.low);  // A power of two, so exact.
  if (-limit <= x && x < limit) return Cast(type, x);
  if (op == Op::kTruncate || x < 0) return Value::I64(range.low);
  return Value::I64(std::isnan(x) ? 0 : range.high);
}

template <typename Float>
Value EvaluateFloat(Op op, Type type, Float x, Float y, Float z) {
  switch (op) {
    case Op::kAdd: return ValueOf(x + y);
    case Op::kSub: return ValueOf(x - y);
    case Op::kMul: return ValueOf(x * y);
    case Op::kDiv: return ValueOf(x / y);
    case Op::kNeg: return ValueOf(-x);
    case Op::kAbs: return ValueOf(std::fabs(x));
    case Op::kMin:
    case Op::kMax: {
      if (std::isnan(x) || std::isnan(y)) return ValueOf(x + y);
      const bool x_is_less = x < y || (x == y && std::signbit(x));
      return ValueOf(x_is_less == (op == Op::kMin) ? x : y);
    }
    case Op::kSqrt: return ValueOf(std::sqrt(x));
    case Op::kFloor: return ValueOf(std::floor(x));
    case Op::kCeil: return ValueOf(std::ceil(x));
    case Op::kRint: return ValueOf(std::nearbyint(x));
    case Op::kFma: return ValueOf(std::fma(x, y, z));
    case Op::kEq: return Value::Bool(x == y);
    case Op::kNe: return Value::Bool(x != y);
    case Op::kLt: return Value::Bool(x < y);
    case Op::kLe: return Value::Bool(x <= y);
    case Op::kConvert:
    case Op::kTruncate: return IsFloat(type) ? Cast(type, x) : ToInteger(op, type, x);
    default: SUNDA_UNREACHABLE();
  }
}

// By way of i64, in which none of the ops that bytes and shorts have can wrap.
Value EvaluateNarrow(Op op, Type type, Type operand, Value a, Value b) {
  const int width = BitWidth(operand);
  if (op == Op::kUShr || op == Op::kZeroExtend) a.bits &= (uint64_t{1} << width) - 1;
  if (InfoOf(op).signature == Signature::kShift) b.bits &= width - 1;
  const bool converts = op == Op::kConvert || op == Op::kZeroExtend;
  const Value wide = converts ? a : EvaluateInteger(op, Type::kI64, a.i64(), b.i64());
  return Value::Stored(KindOf(type), wide.bits);
}

}  // namespace

Value Evaluate(Op op, Type type, Type operand, Value a, Value b, Value c) {
  if (op == Op::kSelect) return a.bits != 0 ? b : c;
  if (op == Op::kBitcast) return Value::Stored(KindOf(type), a.bits);
  if (IsNarrow(type) || IsNarrow(operand)) return EvaluateNarrow(op, type, operand, a, b);
  switch (operand) {
    case Type::kF32: return EvaluateFloat(op, type, a.f32(), b.f32(), c.f32());
    case Type::kF64: return EvaluateFloat(op, type, a.f64(), b.f64(), c.f64());
    case Type::kI32: return EvaluateInteger(op, type, a.i32(), b.i32());
    default: return EvaluateInteger(op, type, a.i64(), b.i64());
  }
}

}  // namespace sunda

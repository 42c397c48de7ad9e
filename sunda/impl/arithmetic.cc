#include "sunda/impl/arithmetic.h"

#include <cstdint>
#include <utility>

namespace sunda::library {
namespace {

int WidthOf(ValueType type) { return 8 * SizeOf(type.kind()); }

// Of an integer type, in Value's canonical form. Not for the maximum of u64.
int64_t MinimumOf(ValueType type) {
  return type.is_unsigned() ? 0 : INT64_MIN >> (64 - WidthOf(type));
}
int64_t MaximumOf(ValueType type) {
  return INT64_MAX >> (64 - WidthOf(type) - (type.is_unsigned() ? 1 : 0));
}

Register Like(Draft& d, Register x, int64_t value) { return d.Integer(d.TypeOf(x), value); }
Register Shift(Draft& d, Op op, Register x, int count) {
  return d.Apply(op, x, d.Integer(Type::kI32, count));
}
Register Not(Draft& d, Register x) { return d.Emit(Op::kNot, d.TypeOf(x), {x}); }
Register IsNegative(Draft& d, Register x) { return d.Compare(Op::kLt, x, Like(d, x, 0)); }
Register ConvertTo(Draft& d, Type type, Register x) {
  return d.TypeOf(x) == type ? x : d.Emit(Op::kConvert, type, {x});
}
Register ZeroExtend(Draft& d, Register x) { return d.Emit(Op::kZeroExtend, Type::kI64, {x}); }

Register Less(Draft& d, Operand x, Operand y) {
  return d.Compare(x.type.is_unsigned() ? Op::kBelow : Op::kLt, x.id, y.id);
}
Register LessOrEqual(Draft& d, Operand x, Operand y) {
  return x.type.is_unsigned() ? Not(d, Less(d, y, x)) : d.Compare(Op::kLe, x.id, y.id);
}

// Halving a 64-bit dividend makes it positive, and the doubled quotient is then short by at most
// one. A divisor of 2^63 or more goes into any dividend at most once.
Register DivideUnsigned(Draft& d, Register x, Register y) {
  if (d.TypeOf(x) == Type::kI32) {
    const Register dividend = ZeroExtend(d, x);
    return ConvertTo(d, Type::kI32, d.Apply(Op::kDiv, dividend, ZeroExtend(d, y)));
  }
  const Register doubled = Shift(d, Op::kShl, d.Apply(Op::kDiv, Shift(d, Op::kUShr, x, 1), y), 1);
  const Register estimate = d.Select(IsNegative(d, y), Like(d, x, 0), doubled);
  const Register rest = d.Apply(Op::kSub, x, d.Apply(Op::kMul, estimate, y));
  const Register is_right = d.Compare(Op::kBelow, rest, y);
  return d.Select(is_right, estimate, d.Apply(Op::kAdd, estimate, Like(d, x, 1)));
}

Register DivideIntegers(Draft& d, Op op, Operand x, Operand y, bool checks_overflow) {
  d.Check(d.Compare(Op::kNe, y.id, Like(d, y.id, 0)), ErrorCode::kDivisionByZero);
  if (x.type.is_unsigned()) {
    const Register quotient = DivideUnsigned(d, x.id, y.id);
    return op == Op::kDiv ? quotient : d.Apply(Op::kSub, x.id, d.Apply(Op::kMul, quotient, y.id));
  }
  if (checks_overflow && op == Op::kDiv) {
    const Register is_not_least = d.Compare(Op::kNe, x.id, Like(d, x.id, MinimumOf(x.type)));
    d.Check(d.Apply(Op::kOr, is_not_least, d.Compare(Op::kNe, y.id, Like(d, y.id, -1))),
            ErrorCode::kOverflow);
  }
  return d.Apply(op, x.id, y.id);
}

// Whether `result`, the wrapped `x op y`, is exact.
Register FitsSigned(Draft& d, Op op, Register x, Register y, Register result) {
  if (op == Op::kMul) {
    const Register sign = Shift(d, Op::kShr, result, BitWidth(d.TypeOf(x)) - 1);
    return d.Compare(Op::kEq, d.Apply(Op::kMulHigh, x, y), sign);
  }
  // A sum has overflowed if its sign differs from that of both terms; x is result + y.
  if (op == Op::kSub) std::swap(x, result);
  const Register from_x = d.Apply(Op::kXor, x, result);
  return Not(d, IsNegative(d, d.Apply(Op::kAnd, from_x, d.Apply(Op::kXor, y, result))));
}

Register FitsUnsigned(Draft& d, Op op, Register x, Register y, Register result) {
  if (op == Op::kAdd) return Not(d, d.Compare(Op::kBelow, result, x));
  if (op == Op::kSub) return Not(d, d.Compare(Op::kBelow, x, y));
  // The signed upper half lacks one factor for each other factor that it took for negative.
  Register high = d.Apply(Op::kMulHigh, x, y);
  for (const auto& [factor, other] : {std::pair(x, y), std::pair(y, x)}) {
    const Register sign = Shift(d, Op::kShr, other, BitWidth(d.TypeOf(x)) - 1);
    high = d.Apply(Op::kAdd, high, d.Apply(Op::kAnd, factor, sign));
  }
  return d.Compare(Op::kEq, high, Like(d, x, 0));
}

Register Arithmetic(Draft& d, Op op, Operand x, Operand y, bool checks_overflow) {
  const Register result = d.Apply(op, x.id, y.id);
  if (checks_overflow && x.type.is_integer()) {
    const auto fits = x.type.is_unsigned() ? FitsUnsigned : FitsSigned;
    d.Check(fits(d, op, x.id, y.id, result), ErrorCode::kOverflow);
  }
  return result;
}

Register InF64(Draft& d, Op op, Operand x, Operand y) {
  if (!x.type.is_float()) return kNoRegister;
  const Register wide_x = ConvertTo(d, Type::kF64, x.id);
  return ConvertTo(d, NodeType(x.type), d.Apply(op, wide_x, ConvertTo(d, Type::kF64, y.id)));
}

Register OnNumbers(Draft& d, BinaryOp op, Operand x, Operand y, bool checks_overflow) {
  const bool is_unsigned = x.type.is_unsigned();
  switch (op) {
    case BinaryOp::kAdd: return Arithmetic(d, Op::kAdd, x, y, checks_overflow);
    case BinaryOp::kSub: return Arithmetic(d, Op::kSub, x, y, checks_overflow);
    case BinaryOp::kMul: return Arithmetic(d, Op::kMul, x, y, checks_overflow);
    case BinaryOp::kDiv:
      return x.type.is_float() ? d.Apply(Op::kDiv, x.id, y.id)
                               : DivideIntegers(d, Op::kDiv, x, y, checks_overflow);
    case BinaryOp::kRem:
      return x.type.is_float() ? d.Apply(Op::kFloatRem, x.id, y.id)
                               : DivideIntegers(d, Op::kRem, x, y, checks_overflow);
    case BinaryOp::kMin:
      return is_unsigned ? d.Select(Less(d, x, y), x.id, y.id) : d.Apply(Op::kMin, x.id, y.id);
    case BinaryOp::kMax:
      return is_unsigned ? d.Select(Less(d, x, y), y.id, x.id) : d.Apply(Op::kMax, x.id, y.id);
    case BinaryOp::kLt: return Less(d, x, y);
    case BinaryOp::kLe: return LessOrEqual(d, x, y);
    case BinaryOp::kGt: return Less(d, y, x);
    case BinaryOp::kGe: return LessOrEqual(d, y, x);
    case BinaryOp::kPow: return InF64(d, Op::kPow, x, y);
    case BinaryOp::kHypot: return InF64(d, Op::kHypot, x, y);
    case BinaryOp::kAtan2: return InF64(d, Op::kAtan2, x, y);
    default: return kNoRegister;
  }
}

Register OnBits(Draft& d, BinaryOp op, Register x, Register y) {
  switch (op) {
    case BinaryOp::kAnd: return d.Apply(Op::kAnd, x, y);
    case BinaryOp::kOr: return d.Apply(Op::kOr, x, y);
    case BinaryOp::kXor: return d.Apply(Op::kXor, x, y);
    default: return kNoRegister;
  }
}

Register Equality(Draft& d, bool wants_equal, Operand x, Operand y) {
  if (x.type != kBool) return d.Compare(wants_equal ? Op::kEq : Op::kNe, x.id, y.id);
  const Register differ = d.Apply(Op::kXor, x.id, y.id);
  return wants_equal ? Not(d, differ) : differ;
}

// The result of an operator has its first operand's type, unless it is a condition.
std::optional<Operand> Result(const Draft& d, Register id, ValueType operand) {
  if (id == kNoRegister) return std::nullopt;
  return Operand{id, d.TypeOf(id) == Type::kBool ? kBool : operand};
}

// Neg or Abs.
Register ChangeSign(Draft& d, Op op, Operand x, bool checks_overflow) {
  if (op == Op::kAbs && x.type.is_unsigned()) return x.id;
  if (checks_overflow && x.type.is_integer()) {
    d.Check(
        d.Compare(x.type.is_unsigned() ? Op::kEq : Op::kNe, x.id, Like(d, x.id, MinimumOf(x.type))),
        ErrorCode::kOverflow);
  }
  return d.Emit(op, d.TypeOf(x.id), {x.id});
}

// The bit that halving drops is kept as a sticky one, so that the value is rounded once.
Register U64ToFloat(Draft& d, Register x, Type to) {
  const Register halved = Shift(d, Op::kUShr, x, 1);
  const Register half =
      ConvertTo(d, to, d.Apply(Op::kOr, halved, d.Apply(Op::kAnd, x, Like(d, x, 1))));
  const Register large = d.Apply(Op::kAdd, half, half);
  const Register small = ConvertTo(d, to, x);
  return d.Select(IsNegative(d, x), large, small);
}

// What lies above 2^63 is converted apart. Saturating both parts leaves every bit set.
Register FloatToU64(Draft& d, Register x) {
  const Register wide = ConvertTo(d, Type::kF64, x);
  const Register limit = d.Constant(Type::kF64, Value::F64(0x1p63));
  const Register signed_value = ConvertTo(d, Type::kI64, wide);
  const Register small = d.Apply(Op::kMax, signed_value, d.Integer(Type::kI64, 0));
  const Register excess = ConvertTo(d, Type::kI64, d.Apply(Op::kSub, wide, limit));
  const Register large = d.Apply(Op::kOr, excess, d.Integer(Type::kI64, INT64_MIN));
  return d.Select(d.Compare(Op::kLe, limit, wide), large, small);
}

Register FloatToInteger(Draft& d, Register x, ValueType to) {
  if (to == kU64) return FloatToU64(d, x);
  if (to == kI32 || to == kI64) return ConvertTo(d, NodeType(to), x);
  const Register wide = ConvertTo(d, to == kU32 ? Type::kI64 : Type::kI32, x);
  const Register raised = d.Apply(Op::kMax, wide, Like(d, wide, MinimumOf(to)));
  return ConvertTo(d, Type::kI32, d.Apply(Op::kMin, raised, Like(d, wide, MaximumOf(to))));
}

}  // namespace

std::optional<Operand> ApplyUnary(Draft& draft, UnaryOp op, Operand x, bool checks_overflow) {
  const auto plain = [&](bool is_defined, Op node) {
    return Result(draft, is_defined ? draft.Emit(node, NodeType(x.type), {x.id}) : kNoRegister,
                  x.type);
  };
  const auto in_f64 = [&](Op node) -> std::optional<Operand> {
    if (!x.type.is_float()) return std::nullopt;
    const Register wide = draft.Emit(node, Type::kF64, {ConvertTo(draft, Type::kF64, x.id)});
    return Operand{ConvertTo(draft, NodeType(x.type), wide), x.type};
  };
  switch (op) {
    case UnaryOp::kNeg:
    case UnaryOp::kAbs:
      if (!x.type.is_number()) return std::nullopt;
      return Operand{
          ChangeSign(draft, op == UnaryOp::kNeg ? Op::kNeg : Op::kAbs, x, checks_overflow), x.type};
    case UnaryOp::kNot: return plain(x.type.is_integer() || x.type == kBool, Op::kNot);
    case UnaryOp::kPopCount: return plain(x.type.is_integer(), Op::kPopCount);
    case UnaryOp::kLeadingZeros: return plain(x.type.is_integer(), Op::kLeadingZeros);
    case UnaryOp::kTrailingZeros: return plain(x.type.is_integer(), Op::kTrailingZeros);
    case UnaryOp::kSqrt: return plain(x.type.is_float(), Op::kSqrt);
    case UnaryOp::kFloor: return plain(x.type.is_float(), Op::kFloor);
    case UnaryOp::kCeil: return plain(x.type.is_float(), Op::kCeil);
    case UnaryOp::kRint: return plain(x.type.is_float(), Op::kRint);
    case UnaryOp::kExp: return in_f64(Op::kExp);
    case UnaryOp::kLog: return in_f64(Op::kLog);
    case UnaryOp::kSin: return in_f64(Op::kSin);
    case UnaryOp::kCos: return in_f64(Op::kCos);
    case UnaryOp::kExpm1: return in_f64(Op::kExpm1);
    case UnaryOp::kLog10: return in_f64(Op::kLog10);
    case UnaryOp::kLog1p: return in_f64(Op::kLog1p);
    case UnaryOp::kCbrt: return in_f64(Op::kCbrt);
    case UnaryOp::kTan: return in_f64(Op::kTan);
    case UnaryOp::kAsin: return in_f64(Op::kAsin);
    case UnaryOp::kAcos: return in_f64(Op::kAcos);
    case UnaryOp::kAtan: return in_f64(Op::kAtan);
    case UnaryOp::kSinh: return in_f64(Op::kSinh);
    case UnaryOp::kCosh: return in_f64(Op::kCosh);
    case UnaryOp::kTanh: return in_f64(Op::kTanh);
  }
  return std::nullopt;
}

std::optional<Operand> ApplyBinary(Draft& draft, BinaryOp op, Operand x, Operand y,
                                   bool checks_overflow) {
  if (op == BinaryOp::kShl || op == BinaryOp::kShr) {
    if (!x.type.is_integer() || !y.type.is_integer()) return std::nullopt;
    const Op right = x.type.is_unsigned() ? Op::kUShr : Op::kShr;
    const Register count = ConvertTo(draft, Type::kI32, y.id);
    return Operand{draft.Apply(op == BinaryOp::kShl ? Op::kShl : right, x.id, count), x.type};
  }
  if (!x.type.has_values() || !(x.type.Accepts(y.type) || y.type.Accepts(x.type))) {
    return std::nullopt;
  }
  if (op == BinaryOp::kEq || op == BinaryOp::kNe) {
    return Operand{Equality(draft, op == BinaryOp::kEq, x, y), kBool};
  }
  Register result = kNoRegister;
  if (x.type.is_number()) result = OnNumbers(draft, op, x, y, checks_overflow);
  if (result == kNoRegister && (x.type.is_integer() || x.type == kBool)) {
    result = OnBits(draft, op, x.id, y.id);
  }
  return Result(draft, result, x.type);
}

std::optional<Operand> ApplyConvert(Draft& draft, Operand x, ValueType to) {
  if (x.type == kBool) {
    const Register one = draft.Integer(Type::kI32, 1);
    x = {draft.Select(x.id, one, draft.Integer(Type::kI32, 0)), kI32};
  }
  if (!x.type.is_number() || !to.is_number()) return std::nullopt;
  if (x.type.is_float() && to.is_integer()) {
    return Operand{FloatToInteger(draft, x.id, to), Promoted(to)};
  }
  if (x.type == kU64 && to.is_float()) return Operand{U64ToFloat(draft, x.id, NodeType(to)), to};
  if (x.type == kU32 && NodeType(to) != Type::kI32) x.id = ZeroExtend(draft, x.id);
  return Operand{Narrowed(draft, ConvertTo(draft, NodeType(to), x.id), to), Promoted(to)};
}

Register Narrowed(Draft& draft, Register x, ValueType type) {
  if (!IsNarrow(type)) return x;
  if (type.is_unsigned()) return draft.Apply(Op::kAnd, x, Like(draft, x, MaximumOf(type)));
  const int spare_bits = 32 - WidthOf(type);
  return Shift(draft, Op::kShr, Shift(draft, Op::kShl, x, spare_bits), spare_bits);
}

}  // namespace sunda::library

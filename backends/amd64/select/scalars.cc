// Selection for values with one lane. A condition is 0 or 1 in a general register.

#include <cstdint>
#include <optional>
#include <utility>

#include "backends/amd64/select/selection.h"
#include "base/check.h"

namespace sunda::amd64 {
namespace {

bool IsComparison(lir::Opcode opcode) {
  using enum lir::Opcode;
  return opcode == kEq || opcode == kNe || opcode == kLt || opcode == kLe || opcode == kBelow;
}

// The condition that holds after comparing the inputs in order, or swapped.
Condition ConditionOf(lir::Opcode comparison, bool swapped) {
  switch (comparison) {
    case lir::Opcode::kEq: return kEqual;
    case lir::Opcode::kNe: return kNotEqual;
    case lir::Opcode::kLt: return swapped ? kGreater : kLess;
    case lir::Opcode::kLe: return swapped ? kGreaterOrEqual : kLessOrEqual;
    default: return swapped ? kAbove : kBelow;
  }
}

}  // namespace

Reg Selection::SelectScalar(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const auto [a, b, c, mask] = instruction.in;
  const Type result = type(instruction.result);
  if (IsComparison(opcode) || opcode == Opcode::kAnyLane) {
    return General(X86::kSetIf, false, {}, SetFlagsBy(instruction));
  }
  if (opcode == Opcode::kSelect) return ScalarSelect(instruction);
  if (IsFloat(result) && result == type(a)) {
    return FloatArithmetic(opcode, LayoutOf(instruction.result), Scalar(a), Scalar(b), Scalar(c));
  }
  return ScalarArithmetic(opcode, result, type(a), Scalar(a), Scalar(b));
}

Reg Selection::ScalarArithmetic(Opcode opcode, Type type, Type operand, Reg a, Reg b) {
  if (type != operand) return ScalarConversion(opcode, type, operand, a);
  const bool wide = Is64Bit(type);
  const auto shift = [&](X86 by_constant, X86 by_register) {
    const lir::Register count = out_.function().registers[b];
    return count.is_constant ? General(by_constant, wide, {a}, count.value.i32())
                             : General(by_register, wide, {a, b});
  };
  // Keeps `a` unless comparing it with `other` gives `condition`.
  const auto choose = [&](Reg other, Condition condition) {
    other = out_.InRegister(other);
    out_.Emit(Bank::kNone, {X86::kCompare, ElementBytes(type)}, {a, other});
    return General(X86::kMoveIf, wide, {a, other}, condition);
  };
  switch (opcode) {
    case Opcode::kAdd: return General(X86::kAdd, wide, {a, b});
    case Opcode::kSub: return General(X86::kSub, wide, {a, b});
    case Opcode::kMul: return General(X86::kMul, wide, {a, b});
    case Opcode::kDiv: return General(X86::kDivide, wide, {a, b}, 0);
    case Opcode::kRem: return General(X86::kDivide, wide, {a, b}, 1);
    case Opcode::kMulHigh: return General(X86::kMulHigh, wide, {a, b});
    case Opcode::kPopCount: return General(X86::kCountBits, wide, {a});
    case Opcode::kLeadingZeros: return General(X86::kLeadingZeros, wide, {a});
    case Opcode::kTrailingZeros: return General(X86::kTrailingZeros, wide, {a});
    case Opcode::kNeg: return General(X86::kNeg, wide, {a});
    case Opcode::kAbs: return choose(General(X86::kNeg, wide, {a}), kLess);
    case Opcode::kMin: return choose(b, kGreater);
    case Opcode::kMax: return choose(b, kLess);
    case Opcode::kAnd: return General(X86::kAnd, wide, {a, b});
    case Opcode::kOr: return General(X86::kOr, wide, {a, b});
    case Opcode::kXor: return General(X86::kXor, wide, {a, b});
    case Opcode::kNot:
      return type == Type::kBool ? General(X86::kXor, false, {a, out_.Immediate(1)})
                                 : General(X86::kNot, wide, {a});
    case Opcode::kShl: return shift(X86::kShlBy, X86::kShl);
    case Opcode::kShr: return shift(X86::kShrBy, X86::kShr);
    case Opcode::kUShr: return shift(X86::kUShrBy, X86::kUShr);
    default: SUNDA_UNREACHABLE();
  }
}

Reg Selection::ScalarConversion(Opcode opcode, Type type, Type operand, Reg a) {
  const auto to_float = [&](X86 row) {
    return out_.Emit(Bank::kVector, {row, ElementBytes(operand)}, {a});
  };
  if (opcode == Opcode::kBitcast) {
    if (IsFloat(type)) return to_float(X86::kBitsToFloat);
    a = General(X86::kFloatToBits, true, {a});
    return Is64Bit(type) ? a : General(X86::kMov, false, {a});
  }
  if (opcode == Opcode::kTruncate) {
    return General(operand == Type::kF32 ? X86::kTruncateFloat : X86::kTruncateDouble,
                   Is64Bit(type), {a});
  }
  if (IsFloat(operand)) {
    return to_float(type == Type::kF32 ? X86::kDoubleToFloat : X86::kFloatToDouble);
  }
  if (IsFloat(type)) return to_float(type == Type::kF32 ? X86::kIntToFloat : X86::kIntToDouble);
  // Writing the lower half of a register clears the upper.
  if (type == Type::kI32 || opcode == Opcode::kZeroExtend) {
    return General(X86::kMov, false, {out_.InRegister(a)});
  }
  return General(X86::kSignExtend, true, {a});
}

Reg Selection::ScalarSelect(const Instruction& instruction) {
  const Type result = type(instruction.result);
  const Reg if_true = Scalar(instruction.in[1]);
  const Reg if_false = Scalar(instruction.in[2]);
  const Layout layout = LayoutOf(instruction.result);
  if (const std::optional<X86> row = AsMinOrMax(instruction)) {
    return Vector(*row, layout, {if_true, if_false});
  }
  if (IsFloat(result))
    return Blend(layout, ScalarMask(instruction.in[0], result), if_true, if_false);
  return General(X86::kMoveIf, Is64Bit(result), {if_false, if_true}, SetFlags(instruction.in[0]));
}

// The condition as the first bit of a mask register, or else as the sign of a float of that type.
Reg Selection::ScalarMask(Reg condition, Type type) {
  const Instruction* comparison = Definition(condition);
  if (comparison != nullptr && IsComparison(comparison->opcode) &&
      this->type(comparison->in[0]) == type) {
    return FloatComparison(comparison->opcode, LayoutOf(comparison->in[0]),
                           Scalar(comparison->in[0]), Scalar(comparison->in[1]));
  }
  if (set_.has_masks()) return out_.Emit(Bank::kMask, {X86::kKFromBits}, {Scalar(condition)});
  return out_.Emit(Bank::kVector, {X86::kBitsToFloat},
                   {General(X86::kShlBy, true, {Scalar(condition)}, BitWidth(type) - 1)});
}

Condition Selection::SetFlags(Reg condition) {
  const Instruction* definition = Definition(condition);
  if (definition != nullptr &&
      (IsComparison(definition->opcode) || definition->opcode == Opcode::kAnyLane)) {
    return SetFlagsBy(*definition);
  }
  if (definition != nullptr && definition->opcode == Opcode::kNot) {
    return Negate(SetFlags(definition->in[0]));
  }
  const Reg value = out_.InRegister(Scalar(condition));
  out_.Emit(Bank::kNone, {X86::kTest}, {value, value});
  return kNotEqual;
}

Condition Selection::SetFlagsBy(const Instruction& comparison) {
  const Opcode opcode = comparison.opcode;
  if (opcode == Opcode::kAnyLane) {
    TestMask(comparison.in[0]);
    return kNotEqual;
  }

  const Type operand = type(comparison.in[0]);
  Reg a = Scalar(comparison.in[0]);
  Reg b = Scalar(comparison.in[1]);
  if (!IsFloat(operand)) {
    const bool swapped = out_.function().is_constant(a);
    if (swapped) std::swap(a, b);
    out_.Emit(Bank::kNone, {X86::kCompare, ElementBytes(operand)}, {a, b});
    return ConditionOf(opcode, swapped);
  }
  // NaN sets the flags as "below" and "equal" do. So order is asked backwards, and equality
  // otherwise.
  if (opcode == Opcode::kLt || opcode == Opcode::kLe) {
    out_.Emit(Bank::kNone, {X86::kFOrder, ElementBytes(operand)}, {b, a});
    return opcode == Opcode::kLt ? kAbove : kAboveOrEqual;
  }
  const Layout layout = LayoutOf(comparison.in[0]);
  const Reg bits = LaneBits({{FloatComparison(opcode, layout, a, b)}, 1}, layout);
  out_.Emit(Bank::kNone, {X86::kTest}, {bits, bits});
  return kNotEqual;
}

}  // namespace sunda::amd64

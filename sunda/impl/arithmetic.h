// The builder's operators and conversions, written in the graph's ops. Those are signed, wrap and
// never fail, so this is where unsigned and checked arithmetic come from.
//
// Each function returns nothing if it is not defined on its operands.

#ifndef SUNDA_SUNDA_IMPL_ARITHMETIC_H_
#define SUNDA_SUNDA_IMPL_ARITHMETIC_H_

#include <optional>

#include "sunda/builder.h"
#include "sunda/impl/draft.h"
#include "sunda/types.h"

namespace sunda::library {

// A value, with the type that the language gave it. That is never of 8 or 16 bits.
struct Operand {
  Register id = kNoRegister;
  ValueType type;
};

constexpr bool IsNarrow(ValueType type) { return type.is_integer() && SizeOf(type.kind()) < 4; }
// The type of what is read from a place of type `type`.
constexpr ValueType Promoted(ValueType type) { return IsNarrow(type) ? kI32 : type; }
// The type of a node that computes it.
constexpr Type NodeType(ValueType type) {
  return type == kBool ? Type::kBool : TypeOf(type.kind());
}

std::optional<Operand> ApplyUnary(Draft& draft, UnaryOp op, Operand x, bool checks_overflow);
std::optional<Operand> ApplyBinary(Draft& draft, BinaryOp op, Operand x, Operand y,
                                   bool checks_overflow);
std::optional<Operand> ApplyConvert(Draft& draft, Operand x, ValueType to);

// What a place of type `type` would give back after `x` was written to it.
Register Narrowed(Draft& draft, Register x, ValueType type);

}  // namespace sunda::library

#endif  // SUNDA_SUNDA_IMPL_ARITHMETIC_H_

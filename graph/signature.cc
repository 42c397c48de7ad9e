#include "graph/signature.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/check.h"

namespace sunda {
namespace {

using enum Type;

bool IsNumber(Type type) { return IsInteger(type) || IsFloat(type); }

Typing OfField(const Node& node) {
  const Type value = TypeOf(node.field().type.kind);
  Typing typing;
  if (!node.field().is_static) typing.inputs.push_back(kRef);
  if (node.op == Op::kStoreField) {
    typing.inputs.push_back(value);
  } else {
    typing.result = value;
  }
  return typing;
}

// `place` has the inputs that say where.
Typing OfUpdate(Op op, std::vector<Type> place, Kind kind) {
  const bool compares = op == Op::kCompareExchange || op == Op::kCompareExchangeField;
  place.insert(place.end(), compares ? 2 : 1, TypeOf(kind));
  return {TypeOf(kind), std::move(place)};
}

Typing OfCheck(Trap trap) {
  if (trap == Trap::kOutOfBounds) return {kVoid, {kBool, kI32, kI32}};
  if (trap == Trap::kClassCast) return {kVoid, {kBool, kRef}};
  if (trap == Trap::kNegativeLength) return {kVoid, {kBool, kI32}};
  return {kVoid, {kBool}};
}

Typing OfCall(const Method& callee) {
  Typing typing{TypeOf(callee.result.kind)};
  for (const Declared parameter : callee.parameters) {
    typing.inputs.push_back(TypeOf(parameter.kind));
  }
  return typing;
}

Typing OfReturn(const Method& method) {
  if (method.result.kind == Kind::kVoid) return {};
  return {kVoid, {TypeOf(method.result.kind)}};
}

Type OfLeaf(const Method& method, const Node& node) {
  switch (node.op) {
    case Op::kParam: return TypeOf(method.parameters[node.index()].kind);
    case Op::kLaunchStatic: return TypeOf(node.field().type.kind);
    case Op::kSpanStart:
    case Op::kScratchStart:
    case Op::kScratchBytes: return kI32;
    case Op::kHeapBase: return kI64;
    case Op::kVirtual: return kRef;
    default: return node.type;
  }
}

}  // namespace

bool IsOperand(Op op, size_t index) {
  switch (InfoOf(op).signature) {
    case Signature::kSelect: return index > 0;
    case Signature::kShift: return index == 0;
    default: return Has(op, kArithmetic) || Has(op, kSnippet) || op == Op::kPhi;
  }
}

bool Admits(Op op, Type operand, Type result) {
  switch (InfoOf(op).signature) {
    case Signature::kNumber1:
    case Signature::kNumber2:
    case Signature::kOrder: return IsNumber(operand);
    case Signature::kInteger1:
    case Signature::kInteger2:
    case Signature::kShift:
    case Signature::kUnsignedOrder: return IsInteger(operand);
    case Signature::kFloat1:
    case Signature::kFloat2:
    case Signature::kFloat3: return IsFloat(operand);
    case Signature::kBits1:
    case Signature::kBits2: return IsInteger(operand) || operand == kBool;
    case Signature::kEquality: return IsNumber(operand) || operand == kRef;
    case Signature::kConvert: return IsNumber(operand) && IsNumber(result) && operand != result;
    case Signature::kTruncate: return IsFloat(operand) && IsInteger(result);
    case Signature::kBitcast: return IsNumber(operand);
    case Signature::kSelect:
    case Signature::kPhi:
    case Signature::kLeaf:
    case Signature::kLoad: return result != kVoid;
    default: return true;
  }
}

Typing TypingOf(const Method& method, const Node& node, Type operand) {
  const Type t = operand;
  switch (InfoOf(node.op).signature) {
    case Signature::kNumber1:
    case Signature::kInteger1:
    case Signature::kFloat1:
    case Signature::kBits1: return {t, {t}};
    case Signature::kNumber2:
    case Signature::kInteger2:
    case Signature::kFloat2:
    case Signature::kBits2: return {t, {t, t}};
    case Signature::kFloat3: return {t, {t, t, t}};
    case Signature::kDouble1: return {kF64, {kF64}};
    case Signature::kDouble2: return {kF64, {kF64, kF64}};
    case Signature::kDouble3: return {kF64, std::vector(node.input_count == 2 ? 2 : 3, kF64)};
    case Signature::kShift: return {t, {t, kI32}};
    case Signature::kEquality:
    case Signature::kOrder:
    case Signature::kUnsignedOrder: return {kBool, {t, t}};
    case Signature::kSelect: return {t, {kBool, t, t}};
    case Signature::kConvert:
    case Signature::kTruncate: return {node.type, {t}};
    case Signature::kZeroExtend: return {kI64, {kI32}};
    case Signature::kBitcast:
      return {Is64Bit(t) ? (t == kI64 ? kF64 : kI64) : (t == kI32 ? kF32 : kI32), {t}};
    case Signature::kLeaf: return {OfLeaf(method, node)};
    case Signature::kNothing:
    case Signature::kFrameState: return {};
    case Signature::kConsume: return {kVoid, {kRef}};
    case Signature::kArrayLength: return {kI32, {kRef}};
    case Signature::kInstanceOf: return {kBool, {kRef}};
    case Signature::kElements: return {kI64, {kRef}};
    case Signature::kObjectAt: return {kRef, {kI32}};
    case Signature::kLookup: return {kF64, {kI32, kI32}};
    case Signature::kPhi: return {t, std::vector(node.input_count, t)};
    case Signature::kLoad: return {TypeOf(node.access().kind), {kRef, kI32}};
    case Signature::kStore: return {kVoid, {kRef, kI32, TypeOf(node.access().kind)}};
    case Signature::kLoadField:
    case Signature::kStoreField: return OfField(node);
    case Signature::kUpdate: return OfUpdate(node.op, {kRef, kI32}, node.access().kind);
    case Signature::kUpdateField:
      return OfUpdate(node.op, OfField(node).inputs, node.field().type.kind);
    case Signature::kCheck: return OfCheck(node.trap().trap);
    case Signature::kGuard: return {kVoid, {kBool, kVoid}};
    case Signature::kCall: return OfCall(node.method());
    case Signature::kNew:
    case Signature::kCatch: return {kRef};
    case Signature::kNewArray:
      return {kRef, std::vector(std::max<size_t>(node.input_count, 1), kI32)};
    case Signature::kAllocate:
      if (node.class_operand().element == Kind::kVoid) return {kRef, {kVoid}};
      return {kRef, {kVoid, kI32}};
    case Signature::kEntering: return {kBool};
    case Signature::kInvoke: {
      Typing typing = OfCall(node.method());
      typing.inputs.insert(typing.inputs.end(), 2, kVoid);
      return typing;
    }
    case Signature::kGoto:
      return {kVoid, std::vector(std::min<size_t>(node.input_count, 1), kVoid)};
    case Signature::kIf: return {kVoid, {kBool}};
    case Signature::kReturn: return OfReturn(method);
    case Signature::kReturnToCaller: return OfReturn(node.method());
    case Signature::kDeoptimize: return {kVoid, {kVoid}};
  }
  SUNDA_UNREACHABLE();
}

Kind DeclaredElement(const Method& method, const Node& node) {
  switch (InfoOf(node.op).payload) {
    case Payload::kIndex:
      return node.op == Op::kArgument ? Kind::kVoid : method.parameters[node.index()].element;
    case Payload::kField: return node.field().type.element;
    case Payload::kMethod: return node.method().result.element;
    default: return node.op == Op::kNewArray ? node.class_operand().element : Kind::kVoid;
  }
}

}  // namespace sunda

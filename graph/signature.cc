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
    case Op::kSpanEnd:
    case Op::kSpanScratch:
    case Op::kScratchStart:
    case Op::kScratchBytes: return kI32;
    case Op::kHeapBase: return kI64;
    case Op::kVirtual: return kRef;
    default: return node.type;
  }
}

// Whether on vectors it is the same op in each lane.
bool IsLaneWise(Op op) {
  return Has(op, kArithmetic) || op == Op::kPhi || op == Op::kOrRoutine || op == Op::kOffsetOf ||
         op == Op::kObjectAt;
}

// Bytes and shorts have what can stand in for arithmetic on i32s whose upper bits do not matter.
bool AdmitsNarrow(Op op, Type operand, Type result) {
  switch (op) {
    case Op::kConvert:
      return IsInteger(operand) && IsInteger(result) && !Is64Bit(operand) && !Is64Bit(result) &&
             operand != result;
    case Op::kZeroExtend:
      return IsInteger(result) && !Is64Bit(result) && BitWidth(operand) < BitWidth(result);
    case Op::kMul: return operand == kI16;
    case Op::kAdd:
    case Op::kSub:
    case Op::kNeg:
    case Op::kAbs:
    case Op::kMin:
    case Op::kMax:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kNot:
    case Op::kShl:
    case Op::kShr:
    case Op::kUShr:
    case Op::kEq:
    case Op::kLt:
    case Op::kBelow:
    case Op::kSelect:
    case Op::kPhi: return true;
    default: return false;
  }
}

}  // namespace

bool IsOperand(Op op, size_t index) {
  switch (InfoOf(op).signature) {
    case Signature::kSelect: return index > 0;
    case Signature::kShift:
    case Signature::kDouble3:
    case Signature::kObjectAt:
    case Signature::kArrayLength:
    case Signature::kBroadcast:
    case Signature::kMaskTest:
    case Signature::kMaskCount:
    case Signature::kMaskScan:
    case Signature::kRecordExit: return index == 0;
    case Signature::kMaskedLoad:
    case Signature::kMaskedStore:
    case Signature::kMaskedUpdate: return index == 1;
    default: return Has(op, kArithmetic) || Has(op, kSnippet) || op == Op::kPhi;
  }
}

bool Admits(Op op, Type operand, Type result) {
  if (IsNarrow(result)) return false;
  if (IsLaneWise(op) && IsVector(operand)) {
    operand = ElementOf(operand);
    result = ElementOf(result);
    if (IsNarrow(operand) || IsNarrow(result)) return AdmitsNarrow(op, operand, result);
  }
  switch (InfoOf(op).signature) {
    case Signature::kBroadcast: return !IsVector(operand) && IsVector(result);
    case Signature::kRamp: return IsVector(result);
    case Signature::kMaskTest:
    case Signature::kMaskCount:
    case Signature::kMaskScan: return IsVector(operand);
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
  const int lanes = LanesOf(operand);
  if (IsLaneWise(node.op) && lanes > 1) {
    Node scalar = node;
    scalar.type = ElementOf(node.type);
    Typing typing = TypingOf(method, scalar, ElementOf(operand));
    typing.result = VectorOf(typing.result, lanes);
    for (Type& input : typing.inputs) input = VectorOf(input, lanes);
    return typing;
  }
  const Type t = operand;
  const Type mask = MaskOf(lanes);
  const Type indices = VectorOf(kI32, lanes);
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
    case Signature::kZeroExtend: return IsNarrow(t) ? Typing{node.type, {t}} : Typing{kI64, {kI32}};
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
    case Signature::kDistance: return {kI64, {kRef, kRef}};
    case Signature::kBroadcast: {
      // A byte or a short is the low bits of an i32.
      const bool narrows = t == kI32 && IsNarrow(ElementOf(node.type));
      return {narrows ? node.type : VectorOf(t, LanesOf(node.type)), {t}};
    }
    case Signature::kRamp: return {VectorOf(kI32, LanesOf(node.type)), {kI32, kI32}};
    case Signature::kMaskTest: return {kBool, {mask}};
    case Signature::kMaskCount: return {kI32, {mask}};
    case Signature::kMaskScan: return {indices, {mask}};
    case Signature::kMaskedLoad: {
      const Kind kind = node.access().kind;
      const bool is_narrow = FitsNarrowLanes(kind, node.type) && LanesOf(node.type) == lanes;
      return {is_narrow ? node.type : VectorOf(TypeOf(kind), lanes), {kRef, indices, mask}};
    }
    case Signature::kMaskedStore:
    case Signature::kMaskedUpdate: {
      const Type values = VectorOf(TypeOf(node.access().kind), lanes);
      return {node.op == Op::kMaskedStore ? kVoid : values, {kRef, indices, values, mask}};
    }
    case Signature::kRecordExit: return {kVoid, {mask, indices, kVoid}};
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

#include "java/frontend/heap_instructions.h"

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/check.h"
#include "java/frontend/arithmetic.h"
#include "java/frontend/descriptor.h"
#include "java/frontend/intrinsics.h"

namespace sunda::jvm {

void HeapInstructions::Translate(const Instruction& instruction) {
  bci_ = instruction.bci;
  const PoolIndex index = instruction.index();
  const auto pop_object = [&] { return NonNull(frame_.Pop(Type::kRef)); };
  switch (instruction.action) {
    case Action::kLoadElement: LoadElement(instruction.kind); break;
    case Action::kStoreElement: StoreElement(instruction.kind); break;
    case Action::kArrayLength:
      frame_.Push(b_.Floating(Op::kArrayLength, Type::kI32, pop_object()));
      break;
    case Action::kPoolConstant: LoadConstant(index); break;
    case Action::kGetStatic: AccessField(index, /*is_static=*/true, /*stores=*/false); break;
    case Action::kPutStatic: AccessField(index, /*is_static=*/true, /*stores=*/true); break;
    case Action::kGetField: AccessField(index, /*is_static=*/false, /*stores=*/false); break;
    case Action::kPutField: AccessField(index, /*is_static=*/false, /*stores=*/true); break;
    case Action::kInvoke: InvokeMethod(index, instruction.invoke()); break;
    case Action::kInvokeDynamic: InvokeDynamic(index); break;
    case Action::kNew: New(index); break;
    case Action::kNewPrimitiveArray:
      NewArray(resolver_.PrimitiveArrayOf(instruction.kind), 1);
      break;
    case Action::kNewObjectArray:
      if (const Class* type = resolver_.ResolveArrayOf(index); Linked(type, index)) {
        byte_arrays_.Declare(NewArray(*type, 1), pool_.Text(index));
      }
      break;
    case Action::kNewMultiArray:
      if (const Class* type = resolver_.ResolveClass(index); Linked(type, index)) {
        byte_arrays_.Declare(NewArray(*type, instruction.b), pool_.Text(index));
      }
      break;
    case Action::kCheckCast: TestClass(index, /*is_cast=*/true); break;
    case Action::kInstanceOf: TestClass(index, /*is_cast=*/false); break;
    case Action::kMonitorEnter: b_.Fixed(Op::kMonitorEnter, Type::kVoid, {{pop_object()}}); break;
    case Action::kMonitorExit:
      flow_.Throwing(Op::kMonitorExit, Type::kVoid, {{pop_object()}});
      break;
    case Action::kThrow: flow_.Throw(pop_object()); break;
    default: SUNDA_UNREACHABLE();
  }
}

NodeId HeapInstructions::NonNull(NodeId reference) {
  const Op source = b_.graph()[reference].op;
  if (source != Op::kNew && source != Op::kNewArray) {
    flow_.Check({Trap::kNullPointer, bci_}, {{b_.Compare(Op::kNe, reference, b_.Null())}});
  }
  return reference;
}

void HeapInstructions::CheckIndex(NodeId array, NodeId index) {
  const NodeId length = b_.Floating(Op::kArrayLength, Type::kI32, NonNull(array));
  flow_.Check({Trap::kOutOfBounds, bci_}, {{b_.Compare(Op::kBelow, index, length), index, length}});
}

bool HeapInstructions::Linked(const void* symbol, PoolIndex index) {
  if (symbol != nullptr) return true;
  flow_.Throwing(Op::kCall, Type::kVoid, {}, ToPayload(resolver_.LinkFailure(index)));
  b_.Throw(b_.Null());  // Never reached, since the call throws.
  return false;
}

void HeapInstructions::Initialize(const Class& type) {
  if (!resolver_.MayNeedInitializing(type)) return;
  flow_.Throwing(Op::kInitialize, Type::kVoid, {}, ToPayload(type));
}

void HeapInstructions::LoadElement(Kind kind) {
  const NodeId index = frame_.Pop(Type::kI32);
  const NodeId array = frame_.Pop(Type::kRef);
  CheckIndex(array, index);
  frame_.Push(b_.Fixed(Op::kLoad, TypeOf(kind), {{array, index}}, ToPayload(Access{kind})));
}

// `bastore` keeps only the lowest bit for a boolean array.
NodeId HeapInstructions::MaskIfBoolean(NodeId array, NodeId value) {
  const Kind element = byte_arrays_.ElementOf(array);
  if (element == Kind::kI8) return value;
  const NodeId masked = ConvertTo(b_, Kind::kBoolean, value);
  if (element == Kind::kBoolean) return masked;
  const uint64_t booleans = ToPayload(resolver_.PrimitiveArrayOf(Kind::kBoolean));
  return b_.Select(b_.Floating(Op::kInstanceOf, Type::kBool, array, kNoNode, kNoNode, booleans),
                   masked, value);
}

void HeapInstructions::StoreElement(Kind kind) {
  NodeId value = frame_.Pop(TypeOf(kind));
  const NodeId index = frame_.Pop(Type::kI32);
  const NodeId array = frame_.Pop(Type::kRef);
  CheckIndex(array, index);
  if (kind == Kind::kI8) value = MaskIfBoolean(array, value);
  const NodeId inputs[] = {array, index, value};
  if (kind == Kind::kRef) {
    flow_.Throwing(Op::kStore, Type::kVoid, inputs, ToPayload(Access{kind}));
  } else {
    b_.Fixed(Op::kStore, Type::kVoid, inputs, ToPayload(Access{kind}));
  }
}

void HeapInstructions::AccessField(PoolIndex index, bool is_static, bool stores) {
  const auto [field, holder] = resolver_.ResolveField(index, is_static);
  if (!Linked(field, index)) return;
  const Kind kind = field->type.kind;
  const Declared operands[] = {{Kind::kRef}, field->type};
  PopArguments(std::span(operands).first(stores ? 2 : 1).subspan(is_static ? 1 : 0));
  if (is_static) {
    Initialize(*holder);
  } else {
    NonNull(operands_[0]);
  }
  if (stores) {
    operands_.back() = ConvertTo(b_, kind, operands_.back());
    b_.Fixed(Op::kStoreField, Type::kVoid, operands_, ToPayload(*field));
  } else {
    const NodeId value = b_.Fixed(Op::kLoadField, TypeOf(kind), operands_, ToPayload(*field));
    byte_arrays_.Declare(value, pool_.Member(index).descriptor);
    frame_.Push(value);
  }
}

void HeapInstructions::LoadConstant(PoolIndex index) {
  const Field* field = resolver_.ResolveConstant(index);
  if (!Linked(field, index)) return;
  frame_.Push(b_.Fixed(Op::kLoadField, TypeOf(field->type.kind), {}, ToPayload(*field)));
}

void HeapInstructions::PopArguments(std::span<const Declared> parameters) {
  operands_.resize(parameters.size());
  for (size_t i = parameters.size(); i-- > 0;) {
    operands_[i] = frame_.Pop(TypeOf(parameters[i].kind));
  }
}

void HeapInstructions::Call(Op op, const Method& method, std::string_view descriptor) {
  const Type type = TypeOf(method.result.kind);
  const NodeId result = flow_.Throwing(op, type, operands_, ToPayload(method));
  byte_arrays_.Declare(result, descriptor);
  if (type != Type::kVoid) frame_.Push(result);
}

void HeapInstructions::InvokeMethod(PoolIndex index, Invoke invoke) {
  const MemberRef member = pool_.Member(index);
  const Intrinsic* intrinsic =
      invoke == Invoke::kStatic ? FindIntrinsic(member.class_name, member.name, member.descriptor)
                                : nullptr;
  if (intrinsic != nullptr) {
    // Every parameter of an intrinsic is one letter.
    operands_.resize(member.descriptor.find(')') - 1);
    for (size_t i = operands_.size(); i-- > 0;) {
      operands_[i] = frame_.Pop(TypeOf(DeclaredOf(member.descriptor.substr(i + 1)).kind));
    }
    frame_.Push(intrinsic->emit(b_, operands_));
    return;
  }

  const auto [method, holder, is_virtual] = resolver_.ResolveMethod(index, invoke);
  if (!Linked(method, index)) return;
  PopArguments(method->parameters);
  if (invoke == Invoke::kStatic) {
    Initialize(*holder);
  } else {
    NonNull(operands_[0]);
  }
  Call(is_virtual ? Op::kCallVirtual : Op::kCall, *method, member.descriptor);
}

void HeapInstructions::InvokeDynamic(PoolIndex index) {
  const Method* site = resolver_.ResolveCallSite(index);
  if (!Linked(site, index)) return;
  PopArguments(site->parameters);
  Call(Op::kCall, *site, pool_.Dynamic(index).descriptor);
}

void HeapInstructions::New(PoolIndex index) {
  const Class* type = resolver_.ResolveClass(index);
  if (!Linked(type, index)) return;
  Initialize(*type);
  frame_.Push(flow_.Throwing(Op::kNew, Type::kRef, {}, ToPayload(*type)));
}

NodeId HeapInstructions::NewArray(const Class& type, int dimensions) {
  operands_.resize(dimensions);
  for (int i = dimensions; i-- > 0;) operands_[i] = frame_.Pop(Type::kI32);
  // NewArray would throw too, but only a Check is profiled and can be caught on a device.
  for (const NodeId length : operands_) {
    const Node& source = b_.graph()[length];
    if (source.op == Op::kConstant && source.value().i32() >= 0) continue;
    flow_.Check({Trap::kNegativeLength, bci_}, {{b_.Compare(Op::kLe, b_.I32(0), length), length}});
  }
  const NodeId array = flow_.Throwing(Op::kNewArray, Type::kRef, operands_, ToPayload(type));
  frame_.Push(array);
  return array;
}

void HeapInstructions::TestClass(PoolIndex index, bool is_cast) {
  const NodeId object = frame_.Pop(Type::kRef);
  const auto is_null = [&] { return b_.Compare(Op::kEq, object, b_.Null()); };
  const Class* type = resolver_.ResolveClass(index);
  if (type == nullptr) {
    // Null passes without the class being linked.
    const Label null = b_.NewLabel();
    const Label not_null = b_.NewLabel();
    b_.If(is_null(), null, not_null);
    b_.Bind(not_null);
    Linked(type, index);
    b_.Bind(null);
    frame_.Push(is_cast ? object : b_.I32(0));
    return;
  }
  const NodeId is_instance =
      b_.Floating(Op::kInstanceOf, Type::kBool, object, kNoNode, kNoNode, ToPayload(*type));
  if (is_cast) {
    flow_.Check({Trap::kClassCast, index}, {{b_.Binary(Op::kOr, is_null(), is_instance), object}});
    byte_arrays_.Declare(object, pool_.Text(index));
  }
  frame_.Push(is_cast ? object : b_.Select(is_instance, b_.I32(1), b_.I32(0)));
}

}  // namespace sunda::jvm

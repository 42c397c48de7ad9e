#include "java/program/body_writer.h"

#include <algorithm>
#include <vector>

#include "base/check.h"

namespace sunda::java {

StructuredGraph BodyWriter::Write() {
  if (Bind(refused_)) Return(CallWithSameArguments(Original()));
  return Finish();
}

const JavaField& BodyWriter::JdkField(const JavaClass& holder, std::string_view name) {
  const auto& fields = symbols_.MembersOf(holder)->fields;
  const auto field = std::ranges::find(fields, name, &JavaField::simple_name);
  SUNDA_CHECK(field != fields.end());
  return *field;
}

const JavaMethod& BodyWriter::JdkMethod(std::string_view holder, std::string_view name,
                                        std::string_view descriptor) {
  const JavaMethod* method = symbols_.JdkClass(holder).members.get()->FindMethod(name, descriptor);
  SUNDA_CHECK(method != nullptr);
  return *method;
}

NodeId BodyWriter::Differ(NodeId a, NodeId b) {
  if (!IsFloat(type(a))) return Compare(Op::kNe, a, b);
  const Type bits = Is64Bit(type(a)) ? Type::kI64 : Type::kI32;
  const NodeId a_bits = Floating(Op::kBitcast, bits, a);
  const NodeId bits_differ = Compare(Op::kNe, a_bits, Floating(Op::kBitcast, bits, b));
  const NodeId a_is_number = Compare(Op::kEq, a, a);
  return Both(bits_differ, Binary(Op::kOr, a_is_number, Compare(Op::kEq, b, b)));
}

NodeId BodyWriter::GetStatic(const Field& field) {
  return Fixed(Op::kLoadField, TypeOf(field.type.kind), {}, ToPayload(field));
}

NodeId BodyWriter::Get(NodeId object, const Field& field) {
  return Fixed(Op::kLoadField, TypeOf(field.type.kind), {{object}}, ToPayload(field));
}

void BodyWriter::Put(NodeId object, const Field& field, NodeId value) {
  Fixed(Op::kStoreField, Type::kVoid, {{object, value}}, ToPayload(field));
}

NodeId BodyWriter::Load(NodeId array, NodeId index, Access access) {
  return Fixed(Op::kLoad, TypeOf(access.kind), {{array, index}}, ToPayload(access));
}

NodeId BodyWriter::Store(NodeId array, NodeId index, NodeId value, Access access) {
  return Fixed(Op::kStore, Type::kVoid, {{array, index, value}}, ToPayload(access));
}

NodeId BodyWriter::Call(const Method& callee, Nodes arguments, Op op) {
  const NodeId call = Fixed(op, TypeOf(callee.result.kind), arguments, ToPayload(callee));
  return callee.result.kind == Kind::kVoid ? kNoNode : call;
}

NodeId BodyWriter::CallWithSameArguments(const Method& callee, Op op) {
  std::vector<NodeId> arguments(method_.parameters.size());
  for (uint32_t i = 0; i < arguments.size(); ++i) arguments[i] = Param(i);
  return Call(callee, arguments, op);
}

void BodyWriter::GotoIf(NodeId condition, Label target, Nodes values) {
  const Label otherwise = NewLabel();
  If(condition, target, values, otherwise, {});
  Bind(otherwise);
}

void BodyWriter::Repeat(NodeId count, absl::FunctionRef<void(NodeId index)> body) {
  const Label inside = NewLabel();
  const Label done = NewLabel();
  const BlockId header = BeginLoop({{I32(0)}});
  const NodeId index = merged(0);
  If(Compare(Op::kLt, index, count), inside, done);
  Bind(inside);
  body(index);
  EndLoop(header, {{Add(index, I32(1))}});
  Bind(done);
}

const JavaMethod& BodyWriter::Original() {
  if (original_ == nullptr) original_ = &symbols_.NewCopy(method_, JavaMethod::kOriginal);
  return *original_;
}

}  // namespace sunda::java

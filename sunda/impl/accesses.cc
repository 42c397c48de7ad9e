// FunctionBuilder: arrays and records.

#include <utility>

#include "absl/strings/str_format.h"
#include "sunda/builder.h"
#include "sunda/impl/builder_state.h"
#include "sunda/impl/module_tables.h"

namespace sunda::inline v1 {

using library::Register;

void FunctionBuilder::State::CheckNotNull(Register reference) {
  if (!semantics.check_accesses) return;
  draft.Check(draft.Compare(Op::kNe, reference, draft.Constant(Type::kRef, {})),
              ErrorCode::kNullReference);
}

// The graph's indices are i32s, and a wider one must not wrap into range.
Register FunctionBuilder::State::UseIndex(Expr index, std::string_view what) {
  const Operand wide = UseInteger(index, what);
  if (wide.type == kI32) return wide.id;
  if (semantics.check_accesses) {
    const Type type = library::NodeType(wide.type);
    // A negative index that fits is left to the check of the bounds, whose message shows it.
    const int64_t least = wide.type.is_unsigned() ? 0 : INT32_MIN;
    const Register offset = draft.Apply(Op::kSub, wide.id, draft.Integer(type, least));
    draft.Check(draft.Compare(Op::kBelow, offset, draft.Integer(type, INT32_MAX - least + 1)),
                ErrorCode::kOutOfBounds);
  }
  return library::ApplyConvert(draft, wide, kI32)->id;
}

ValueType FunctionBuilder::State::Locate(Expr array, Expr index, bool writes, std::string_view what,
                                         std::vector<Register>& inputs) {
  const auto [id, type] = Use(array, what);
  if (!type.is_array() || (writes && type.is_const_array())) {
    Misuse(absl::StrFormat("%s needs an array%s, not %s", what,
                           type.is_array() ? " that it may write" : "", type.ToString()));
  }
  CheckNotNull(id);
  const Register at = UseIndex(index, "an index");
  if (semantics.check_accesses) {
    const Register length = draft.Emit(Op::kArrayLength, Type::kI32, {id});
    draft.Emit(Op::kCheck, Type::kVoid, {draft.Compare(Op::kBelow, at, length), at, length},
               ToPayload(TrapInfo{Trap::kOutOfBounds}));
  } else {
    ModuleTables::Of(*function.module).NoteUncheckedAccess();
  }
  inputs = {id, at};
  return type.element();
}

Register FunctionBuilder::State::Locate(Expr object, const Member& field, std::string_view what) {
  RequireValues(field.value_type, field.name);
  const Register id =
      Use(object, *field.record, absl::StrFormat("the object of a %s of %s", what, field.name));
  CheckNotNull(id);
  return id;
}

Expr FunctionBuilder::State::Update(Op op, Expr array, Expr index,
                                    std::initializer_list<Expr> values, std::string_view what) {
  std::vector<Register> inputs;
  const ValueType element = Locate(array, index, true, what, inputs);
  if (!element.is_integer() || library::IsNarrow(element)) {
    Misuse(absl::StrFormat("%s is not defined on an array of %s", what, element.ToString()));
  }
  for (const Expr value : values) {
    inputs.push_back(Use(value, element, absl::StrFormat("an operand of %s", what)));
  }
  const uint64_t access = ToPayload(Access{element.kind()});
  return Give({draft.Emit(op, library::NodeType(element), std::move(inputs), access), element});
}

Expr FunctionBuilder::NewArray(ValueType element, Expr length) {
  State& s = *state_;
  s.RequireValues(element, "an element");
  const Class& type = ModuleTables::Of(*s.function.module).ArrayClass(element);
  const Register count = s.UseIndex(length, "a length");
  return s.Give(
      {s.draft.Emit(Op::kNewArray, Type::kRef, {count}, ToPayload(type)), ArrayOf(element)});
}

Expr FunctionBuilder::Length(Expr array) {
  State& s = *state_;
  const auto [id, type] = s.Use(array, "Length");
  if (!type.is_array()) s.Misuse("Length needs an array, not " + type.ToString());
  s.CheckNotNull(id);
  return s.Give({s.draft.Emit(Op::kArrayLength, Type::kI32, {id}), kI32});
}

Expr FunctionBuilder::Load(Expr array, Expr index) {
  State& s = *state_;
  std::vector<Register> inputs;
  const ValueType element = s.Locate(array, index, false, "Load", inputs);
  return s.FromStorage(s.draft.Emit(Op::kLoad, sunda::TypeOf(element.kind()), std::move(inputs),
                                    ToPayload(Access{element.kind()})),
                       element);
}

void FunctionBuilder::Store(Expr array, Expr index, Expr value) {
  State& s = *state_;
  std::vector<Register> inputs;
  const ValueType element = s.Locate(array, index, true, "Store", inputs);
  inputs.push_back(s.ToStorage(value, element, "the element's new value"));
  s.draft.Emit(Op::kStore, Type::kVoid, std::move(inputs), ToPayload(Access{element.kind()}));
}

Expr FunctionBuilder::AtomicAdd(Expr array, Expr index, Expr value) {
  return state_->Update(Op::kFetchAdd, array, index, {value}, "AtomicAdd");
}

Expr FunctionBuilder::AtomicExchange(Expr array, Expr index, Expr value) {
  return state_->Update(Op::kExchange, array, index, {value}, "AtomicExchange");
}

Expr FunctionBuilder::AtomicCompareExchange(Expr array, Expr index, Expr expected, Expr value) {
  return state_->Update(Op::kCompareExchange, array, index, {value, expected},
                        "AtomicCompareExchange");
}

Expr FunctionBuilder::New(const Record& record) {
  return state_->Give({state_->draft.Emit(Op::kNew, Type::kRef, {}, ToPayload(record)), record});
}

Expr FunctionBuilder::Load(Expr object, const Member& field) {
  State& s = *state_;
  return s.FromStorage(s.draft.Emit(Op::kLoadField, sunda::TypeOf(field.type.kind),
                                    {s.Locate(object, field, "Load")}, ToPayload(field)),
                       field.value_type);
}

void FunctionBuilder::Store(Expr object, const Member& field, Expr value) {
  State& s = *state_;
  const Register id = s.Locate(object, field, "Store");
  const Register stored = s.ToStorage(value, field.value_type, "the new value of " + field.name);
  s.draft.Emit(Op::kStoreField, Type::kVoid, {id, stored}, ToPayload(field));
}

}  // namespace sunda::inline v1

// FunctionBuilder: values, variables and calls.

#include "sunda/builder.h"

#include <iterator>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/float_mode.h"
#include "base/status.h"
#include "sunda/impl/builder_state.h"
#include "sunda/impl/module_tables.h"
#include "sunda/impl/ssa.h"

namespace sunda::inline v1 {
namespace {

using library::kNoRegister;
using library::Narrowed;
using library::NodeType;
using library::Operand;
using library::Promoted;
using library::Register;

#define SUNDA_NAME(name, c_name) #name,
constexpr const char* kUnaryNames[] = {SUNDA_UNARY_OPERATORS(SUNDA_NAME)};
constexpr const char* kBinaryNames[] = {SUNDA_BINARY_OPERATORS(SUNDA_NAME)};
#undef SUNDA_NAME

template <typename Operator>
const char* OperatorName(std::span<const char* const> names, Operator op) {
  const auto index = static_cast<size_t>(op);
  return index < names.size() ? names[index] : "an unknown operator";
}

}  // namespace

FunctionBuilder::State::State(const Function& function)
    : function(function), tag(ModuleTables::Of(*function.module).NewBuilderTag()) {
  draft.line = draft.blocks[0].line = function.line;
  if (function.callback) Misuse("a host function cannot have a body");
  if (function.result_type != kVoid) RequireValues(function.result_type, "the result");
  for (uint64_t index = 0; const ValueType type : function.parameter_types) {
    RequireValues(type, "a parameter");
    FromStorage(draft.NewRegister({sunda::TypeOf(type.kind()), Op::kParam, index++}), type);
  }
}

void FunctionBuilder::State::Misuse(std::string_view message) {
  status.Update(library::ErrorIn(function, draft.line, message));
}

uint64_t FunctionBuilder::State::NewHandle(Slot slot) {
  slots.push_back(slot);
  return uint64_t{tag} << 32 | (slots.size() - 1);
}

FunctionBuilder::State::Slot FunctionBuilder::State::Find(uint64_t handle, Slot::Sort sort,
                                                          std::string_view what) {
  const auto index = static_cast<uint32_t>(handle);
  if (handle >> 32 == tag && index < slots.size() && slots[index].sort == sort) return slots[index];
  constexpr const char* kSorts[] = {"value", "variable", "label"};
  Misuse(absl::StrFormat("%s is given a %s that this builder did not make", what, kSorts[sort]));
  return {};
}

Operand FunctionBuilder::State::Use(Expr value, std::string_view what) {
  const Operand operand = Find(value.id, Slot::kValue, what).operand;
  if (operand.type == kVoid) Misuse(absl::StrFormat("%s is given a call that has no result", what));
  return operand;
}

Operand FunctionBuilder::State::UseInteger(Expr value, std::string_view what) {
  const Operand operand = Use(value, what);
  if (operand.type.is_integer()) return operand;
  Misuse(absl::StrFormat("%s must be an integer, not %s", what, operand.type.ToString()));
  return {kNoRegister, kI32};
}

Register FunctionBuilder::State::Use(Expr value, ValueType type, std::string_view what) {
  const Operand operand = Use(value, what);
  if (!Promoted(type).Accepts(operand.type)) {
    Misuse(absl::StrFormat("%s must be %s, not %s", what, Promoted(type).ToString(),
                           operand.type.ToString()));
  }
  return operand.id;
}

void FunctionBuilder::State::RequireValues(ValueType type, std::string_view what) {
  if (!type.has_values()) Misuse(absl::StrFormat("%s cannot be %s", what, type.ToString()));
}

Register FunctionBuilder::State::ToStorage(Expr value, ValueType type, std::string_view what) {
  const Register id = Use(value, type, what);
  return type == kBool ? library::ApplyConvert(draft, {id, kBool}, kI32)->id : id;
}

Expr FunctionBuilder::State::FromStorage(Register stored, ValueType type) {
  if (type == kBool) stored = draft.Compare(Op::kNe, stored, draft.Integer(Type::kI32, 0));
  return Give({stored, Promoted(type)});
}

FunctionBuilder::FunctionBuilder(const Function& function)
    : state_(std::make_unique<State>(function)) {}
FunctionBuilder::~FunctionBuilder() = default;

absl::Status FunctionBuilder::Finish() {
  State& s = *state_;
  if (!s.constructs.empty()) {
    constexpr const char* kSorts[] = {"If", "loop", "Switch"};
    const State::Construct& open = s.constructs.back();
    s.draft.line = open.line;
    s.Misuse(absl::StrFormat("this %s has no End", kSorts[open.sort]));
  }
  SUNDA_RETURN_IF_ERROR(s.status);
  absl::StatusOr<library::FinishedBody> body = library::BuildGraph(s.function, s.draft);
  s.status = body.status();
  ModuleTables& tables = ModuleTables::Of(*s.function.module);
  if (body.ok() && !tables.Define(s.function, std::move(body->graph), body->counts)) {
    s.status = library::ErrorIn(s.function, s.function.line, "the function has a body already");
  }
  return s.status;
}

const absl::Status& FunctionBuilder::status() const { return state_->status; }
void FunctionBuilder::Reject(std::string_view message) { state_->Misuse(message); }
void FunctionBuilder::SetLine(int line) { state_->draft.line = line; }
void FunctionBuilder::SetSemantics(Semantics semantics) { state_->semantics = semantics; }

Expr FunctionBuilder::Param(int index) {
  const auto count = std::ssize(state_->function.parameters);
  if (0 <= index && index < count) return {uint64_t{state_->tag} << 32 | index};
  state_->Misuse(absl::StrFormat("there is no parameter %d: the function has %d", index, count));
  return {};
}

ValueType FunctionBuilder::TypeOf(Expr value) {
  return state_->Find(value.id, State::Slot::kValue, "TypeOf").operand.type;
}

Expr FunctionBuilder::Bool(bool value) {
  return state_->Give({state_->draft.Constant(Type::kBool, Value::Bool(value)), kBool});
}

Expr FunctionBuilder::Integer(ValueType type, int64_t value) {
  if (!type.is_integer()) state_->Misuse("an Integer cannot be " + type.ToString());
  const Value wrapped = Value::Stored(type.kind(), static_cast<uint64_t>(value));
  return state_->Give({state_->draft.Constant(NodeType(type), wrapped), Promoted(type)});
}

Expr FunctionBuilder::Float(ValueType type, double value) {
  if (!type.is_float()) state_->Misuse("a Float cannot be " + type.ToString());
  const Value rounded = type == kF32 ? Value::F32(ToFloat(value)) : Value::F64(value);
  return state_->Give({state_->draft.Constant(NodeType(type), rounded), type});
}

Expr FunctionBuilder::F32(float value) { return Float(kF32, ToDouble(value)); }

Expr FunctionBuilder::Null(ValueType type) {
  if (!type.is_reference()) state_->Misuse("a Null cannot be " + type.ToString());
  state_->RequireValues(type, "a Null");
  return state_->Give({state_->draft.Constant(Type::kRef, {}), type});
}

Expr FunctionBuilder::Unary(UnaryOp op, Expr x) {
  State& s = *state_;
  const char* name = OperatorName(kUnaryNames, op);
  const Operand operand = s.Use(x, name);
  const auto result = library::ApplyUnary(s.draft, op, operand, s.semantics.check_overflow);
  if (!result) s.Misuse(absl::StrFormat("%s is not defined on %s", name, operand.type.ToString()));
  return s.Give(result.value_or(Operand()));
}

Expr FunctionBuilder::Binary(BinaryOp op, Expr x, Expr y) {
  State& s = *state_;
  const char* name = OperatorName(kBinaryNames, op);
  const Operand left = s.Use(x, name);
  const Operand right = s.Use(y, name);
  const auto result = library::ApplyBinary(s.draft, op, left, right, s.semantics.check_overflow);
  if (!result) {
    s.Misuse(absl::StrFormat("%s is not defined on %s and %s", name, left.type.ToString(),
                             right.type.ToString()));
  }
  return s.Give(result.value_or(Operand()));
}

Expr FunctionBuilder::Fma(Expr x, Expr y, Expr z) {
  State& s = *state_;
  const auto [id, type] = s.Use(x, "Fma");
  if (!type.is_float()) s.Misuse("Fma is not defined on " + type.ToString());
  return s.Give({s.draft.Emit(Op::kFma, NodeType(type),
                              {id, s.Use(y, type, "the second operand of Fma"),
                               s.Use(z, type, "the third operand of Fma")}),
                 type});
}

Expr FunctionBuilder::Select(Expr condition, Expr x, Expr y) {
  State& s = *state_;
  const Register test = s.Use(condition, kBool, "the condition of Select");
  const Operand first = s.Use(x, "Select");
  const ValueType second = s.Use(y, "Select").type;
  const ValueType type = second.Accepts(first.type) ? second : first.type;
  return s.Give(
      {s.draft.Select(test, first.id, s.Use(y, type, "the last operand of Select")), type});
}

Expr FunctionBuilder::Convert(Expr x, ValueType to) {
  State& s = *state_;
  const Operand operand = s.Use(x, "Convert");
  const std::optional<Operand> result = library::ApplyConvert(s.draft, operand, to);
  if (!result) {
    s.Misuse(absl::StrFormat("cannot Convert %s to %s", operand.type.ToString(), to.ToString()));
  }
  return s.Give(result.value_or(Operand()));
}

Expr FunctionBuilder::Bitcast(Expr x, ValueType to) {
  State& s = *state_;
  const auto [id, type] = s.Use(x, "Bitcast");
  if (!type.is_number() || !to.is_number() || SizeOf(type.kind()) != SizeOf(to.kind())) {
    s.Misuse(absl::StrFormat("cannot Bitcast %s to %s", type.ToString(), to.ToString()));
  }
  if (type.kind() == to.kind()) return s.Give({id, to});
  return s.Give({s.draft.Emit(Op::kBitcast, NodeType(to), {id}), to});
}

Variable FunctionBuilder::NewVariable(ValueType type) {
  State& s = *state_;
  s.RequireValues(type, "a variable");
  const Register id = s.draft.NewRegister({.type = NodeType(type), .is_variable = true});
  return {s.NewHandle({State::Slot::kVariable, {id, type}})};
}

Variable FunctionBuilder::NewVariable(Expr initial) {
  const Variable variable = NewVariable(state_->Use(initial, "NewVariable").type);
  Set(variable, initial);
  return variable;
}

Expr FunctionBuilder::Get(Variable variable) {
  State& s = *state_;
  const auto [id, type] = s.Find(variable.id, State::Slot::kVariable, "Get").operand;
  return s.Give({s.draft.Emit(library::Draft::kCopy, NodeType(type), {id}), Promoted(type)});
}

void FunctionBuilder::Set(Variable variable, Expr value) {
  State& s = *state_;
  const auto [id, type] = s.Find(variable.id, State::Slot::kVariable, "Set").operand;
  s.draft.Copy(id, Narrowed(s.draft, s.Use(value, type, "the variable's new value"), type));
}

Expr FunctionBuilder::Call(const Function& callee, std::span<const Expr> arguments) {
  State& s = *state_;
  if (callee.module != s.function.module) s.Misuse(callee.name + " is of another module");
  if (arguments.size() != callee.parameters.size()) {
    s.Misuse(absl::StrFormat("%s takes %d arguments, not %d", callee.name, callee.parameters.size(),
                             arguments.size()));
    return {};
  }
  std::vector<Register> inputs;
  for (const ValueType type : callee.parameter_types) {
    const std::string what = absl::StrFormat("argument %d of %s", inputs.size() + 1, callee.name);
    inputs.push_back(Narrowed(s.draft, s.ToStorage(arguments[inputs.size()], type, what), type));
  }
  const Type result = sunda::TypeOf(callee.result.kind);
  return s.FromStorage(s.draft.Emit(Op::kCall, result, std::move(inputs), ToPayload(callee)),
                       callee.result_type);
}

void FunctionBuilder::Return() {
  const ValueType type = state_->function.result_type;
  if (type != kVoid) state_->Misuse("Return needs a value of type " + type.ToString());
  state_->draft.Close(Op::kReturn, {}, {});
}

void FunctionBuilder::Return(Expr value) {
  State& s = *state_;
  const ValueType type = s.function.result_type;
  if (type == kVoid) s.Misuse("Return is given a value, but the function has no result");
  s.draft.Close(Op::kReturn, {Narrowed(s.draft, s.ToStorage(value, type, "the result"), type)}, {});
}

void FunctionBuilder::Check(Expr condition, ErrorCode error) {
  State& s = *state_;
  if (!ModuleTables::Of(*s.function.module).MessageOf(error)) {
    s.Misuse(absl::StrFormat("the module has no error %d", static_cast<uint32_t>(error)));
  }
  s.draft.Check(s.Use(condition, kBool, "the condition of Check"), error);
}

// The block needs a terminator, though control never gets there.
void FunctionBuilder::Fail(ErrorCode error) {
  Check(Bool(false), error);
  library::Draft& draft = state_->draft;
  const Type result = sunda::TypeOf(state_->function.result.kind);
  std::vector<Register> zero;
  if (result != Type::kVoid) zero = {draft.Constant(result, {})};
  draft.Close(Op::kReturn, std::move(zero), {});
}

Expr FunctionBuilder::Profiled(Expr condition, uint64_t times_true, uint64_t times_false) {
  const Register id = state_->Use(condition, kBool, "the condition of Profiled");
  return {state_->NewHandle({State::Slot::kValue, {id, kBool}, {{times_false, times_true}}})};
}

}  // namespace sunda::inline v1

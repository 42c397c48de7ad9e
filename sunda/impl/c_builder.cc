// The C API: building.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "sunda/builder.h"
#include "sunda/impl/c_handles.h"

using sunda::Expr;
using sunda::library::Unwrap;

// NOLINTNEXTLINE(readability-identifier-naming): c.h gives the name.
struct sunda_builder : sunda::FunctionBuilder {
  explicit sunda_builder(const sunda::Function& function)
      : FunctionBuilder(function), module(sunda_module::Of(function).shared_from_this()) {}

  sunda::ValueType Type(sunda_type type) const { return module->Decode(type); }
  // Whether a symbol is there. If not, that is a misuse.
  bool Has(const void* symbol, const char* what) {
    if (symbol == nullptr) Reject(std::string("that is no ") + what + " of the module");
    return symbol != nullptr;
  }

  std::shared_ptr<sunda_module> module;
};

namespace {

Expr In(sunda_expr value) { return {value.id}; }
sunda_expr Out(Expr value) { return {value.id}; }

// In C the binary operators follow the unary ones, so that one is never taken for the other.
constexpr int kFirstBinary = SUNDA_ADD;
static_assert(static_cast<int>(sunda::BinaryOp::kAdd) == 0);

template <typename Operator>
Operator OperatorNumber(int64_t number) {
  return static_cast<Operator>(std::min<uint64_t>(number, UINT8_MAX));
}

}  // namespace

sunda_builder* sunda_builder_new(const sunda_function* function) {
  return new sunda_builder(Unwrap(function));
}

sunda_error* sunda_builder_finish(sunda_builder* b) {
  return sunda::library::ToError(std::unique_ptr<sunda_builder>(b)->Finish());
}

void sunda_builder_free(sunda_builder* b) { delete b; }
void sunda_set_line(sunda_builder* b, int line) { b->SetLine(line); }

void sunda_set_semantics(sunda_builder* b, bool check_accesses, bool check_overflow) {
  b->SetSemantics({.check_accesses = check_accesses, .check_overflow = check_overflow});
}

sunda_expr sunda_param(sunda_builder* b, int index) { return Out(b->Param(index)); }
sunda_expr sunda_bool(sunda_builder* b, bool value) { return Out(b->Bool(value)); }

sunda_expr sunda_integer(sunda_builder* b, sunda_type type, int64_t value) {
  return Out(b->Integer(b->Type(type), value));
}

sunda_expr sunda_float(sunda_builder* b, sunda_type type, double value) {
  return Out(b->Float(b->Type(type), value));
}

sunda_expr sunda_null(sunda_builder* b, sunda_type type) { return Out(b->Null(b->Type(type))); }

sunda_type sunda_type_of(sunda_builder* b, sunda_expr value) {
  return b->module->Encode(b->TypeOf(In(value)));
}

sunda_expr sunda_unary(sunda_builder* b, int op, sunda_expr x) {
  return Out(b->Unary(OperatorNumber<sunda::UnaryOp>(op), In(x)));
}

sunda_expr sunda_binary(sunda_builder* b, int op, sunda_expr x, sunda_expr y) {
  return Out(b->Binary(OperatorNumber<sunda::BinaryOp>(int64_t{op} - kFirstBinary), In(x), In(y)));
}

sunda_expr sunda_fma(sunda_builder* b, sunda_expr x, sunda_expr y, sunda_expr z) {
  return Out(b->Fma(In(x), In(y), In(z)));
}

sunda_expr sunda_select(sunda_builder* b, sunda_expr condition, sunda_expr x, sunda_expr y) {
  return Out(b->Select(In(condition), In(x), In(y)));
}

sunda_expr sunda_convert(sunda_builder* b, sunda_expr x, sunda_type to) {
  return Out(b->Convert(In(x), b->Type(to)));
}

sunda_expr sunda_bitcast(sunda_builder* b, sunda_expr x, sunda_type to) {
  return Out(b->Bitcast(In(x), b->Type(to)));
}

sunda_variable sunda_new_variable(sunda_builder* b, sunda_type type) {
  return {b->NewVariable(b->Type(type)).id};
}

sunda_expr sunda_get(sunda_builder* b, sunda_variable variable) {
  return Out(b->Get({variable.id}));
}

void sunda_set(sunda_builder* b, sunda_variable variable, sunda_expr value) {
  b->Set({variable.id}, In(value));
}

sunda_expr sunda_new_array(sunda_builder* b, sunda_type element, sunda_expr length) {
  return Out(b->NewArray(b->Type(element), In(length)));
}

sunda_expr sunda_length(sunda_builder* b, sunda_expr array) { return Out(b->Length(In(array))); }

sunda_expr sunda_load(sunda_builder* b, sunda_expr array, sunda_expr index) {
  return Out(b->Load(In(array), In(index)));
}

void sunda_store(sunda_builder* b, sunda_expr array, sunda_expr index, sunda_expr value) {
  b->Store(In(array), In(index), In(value));
}

sunda_expr sunda_atomic_add(sunda_builder* b, sunda_expr array, sunda_expr index,
                            sunda_expr value) {
  return Out(b->AtomicAdd(In(array), In(index), In(value)));
}

sunda_expr sunda_atomic_exchange(sunda_builder* b, sunda_expr array, sunda_expr index,
                                 sunda_expr value) {
  return Out(b->AtomicExchange(In(array), In(index), In(value)));
}

sunda_expr sunda_atomic_compare_exchange(sunda_builder* b, sunda_expr array, sunda_expr index,
                                         sunda_expr expected, sunda_expr value) {
  return Out(b->AtomicCompareExchange(In(array), In(index), In(expected), In(value)));
}

sunda_expr sunda_new(sunda_builder* b, sunda_type record) {
  const sunda::Record* type = b->Type(record).record();
  return Out(b->Has(type, "record") ? b->New(*type) : Expr());
}

sunda_expr sunda_load_field(sunda_builder* b, sunda_expr object, const sunda_field* field) {
  return Out(b->Has(field, "field") ? b->Load(In(object), Unwrap(field)) : Expr());
}

void sunda_store_field(sunda_builder* b, sunda_expr object, const sunda_field* field,
                       sunda_expr value) {
  if (b->Has(field, "field")) b->Store(In(object), Unwrap(field), In(value));
}

sunda_expr sunda_call(sunda_builder* b, const sunda_function* callee, const sunda_expr* arguments,
                      size_t count) {
  std::vector<Expr> values;
  for (const sunda_expr argument : std::span(arguments, count)) values.push_back(In(argument));
  return Out(b->Has(callee, "function") ? b->Call(Unwrap(callee), values) : Expr());
}

void sunda_return(sunda_builder* b, sunda_expr value) { b->Return(In(value)); }
void sunda_return_void(sunda_builder* b) { b->Return(); }

void sunda_check(sunda_builder* b, sunda_expr condition, sunda_code error) {
  b->Check(In(condition), static_cast<sunda::ErrorCode>(error));
}

void sunda_fail(sunda_builder* b, sunda_code error) {
  b->Fail(static_cast<sunda::ErrorCode>(error));
}

void sunda_begin_if(sunda_builder* b, sunda_expr condition) { b->BeginIf(In(condition)); }
void sunda_else(sunda_builder* b) { b->Else(); }
void sunda_begin_loop(sunda_builder* b) { b->BeginLoop(); }
void sunda_break_unless(sunda_builder* b, sunda_expr condition) { b->BreakUnless(In(condition)); }

sunda_expr sunda_begin_for(sunda_builder* b, sunda_expr begin, sunda_expr end) {
  return Out(b->BeginFor(In(begin), In(end)));
}

void sunda_break(sunda_builder* b) { b->Break(); }
void sunda_continue(sunda_builder* b) { b->Continue(); }
void sunda_begin_switch(sunda_builder* b, sunda_expr value) { b->BeginSwitch(In(value)); }
void sunda_case(sunda_builder* b, const int64_t* values, size_t count) { b->Case({values, count}); }
void sunda_default(sunda_builder* b) { b->Default(); }
void sunda_end(sunda_builder* b) { b->End(); }

sunda_label sunda_new_label(sunda_builder* b) { return {b->NewLabel().id}; }
void sunda_bind(sunda_builder* b, sunda_label label) { b->Bind({label.id}); }
void sunda_goto(sunda_builder* b, sunda_label target) { b->Goto({target.id}); }

void sunda_branch(sunda_builder* b, sunda_expr condition, sunda_label on_true,
                  sunda_label on_false) {
  b->Branch(In(condition), {on_true.id}, {on_false.id});
}

sunda_expr sunda_profiled(sunda_builder* b, sunda_expr condition, uint64_t times_true,
                          uint64_t times_false) {
  return Out(b->Profiled(In(condition), times_true, times_false));
}

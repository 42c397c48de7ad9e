// The C API: errors, types, modules and heaps.

#include <algorithm>
#include <iterator>
#include <utility>

#include "sunda/impl/c_handles.h"

namespace sunda::library {
namespace {

// A type has two bits for each level of arrays, the outermost lowest, and above two zero bits the
// number of its innermost element: a scalar, or one of the records that follow them.
constexpr sunda_type kBase = 4;
constexpr sunda_type kConstLevel = SUNDA_CONST_ARRAY(0);
constexpr ValueType kScalars[] = {kVoid, kBool, kI8,  kU8,  kI16, kU16,
                                  kI32,  kU32,  kI64, kU64, kF32, kF64};
static_assert(kScalars[SUNDA_F64 / kBase] == kF64 && kScalars[SUNDA_U16 / kBase] == kU16);
static_assert(static_cast<sunda_code>(ErrorCode::kHost) == SUNDA_HOST_FAILED);

std::vector<ValueType> DecodeAll(sunda_module& module, const sunda_type* types, size_t count) {
  std::vector<ValueType> decoded;
  for (const sunda_type type : std::span(types, count)) decoded.push_back(module.Decode(type));
  return decoded;
}

absl::StatusOr<Datum> CallBack(sunda_module& module, sunda_callback callback, void* context,
                               Heap& heap, std::span<const Datum> arguments) {
  std::vector<sunda_datum> lent;
  for (const Datum& argument : arguments) lent.push_back(module.Export(argument));
  sunda_heap lent_heap = {module.shared_from_this(), heap};
  sunda_datum result = {};
  const std::unique_ptr<sunda_error> error(callback(context, &lent_heap, lent.data(), &result));
  absl::StatusOr<Datum> answer = module.Import(result);
  if (error != nullptr) answer = error->status;
  if (std::ranges::find(lent, result.object, &sunda_datum::object) == lent.end()) {
    sunda_object_free(result.object);
  }
  for (const sunda_datum& argument : lent) sunda_object_free(argument.object);
  return answer;
}

sunda_error* Give(const sunda_heap& heap, const absl::StatusOr<Datum>& datum, sunda_datum* out) {
  if (datum.ok()) *out = heap.module->Export(*datum);
  return ToError(datum.status());
}

sunda_error* Missing(const std::string& what) {
  return ToError(absl::InvalidArgumentError("that is no " + what + " of the module"));
}

}  // namespace

sunda_error* ToError(const absl::Status& status) {
  return status.ok() ? nullptr : new sunda_error{status, std::string(status.message())};
}

ValueType ScalarType(sunda_type type) {
  return type % kBase == 0 && type / kBase < std::size(kScalars) ? kScalars[type / kBase] : kVoid;
}

}  // namespace sunda::library

using sunda::Datum;
using sunda::ValueType;
using sunda::library::Give;
using sunda::library::kBase;
using sunda::library::kScalars;
using sunda::library::Missing;
using sunda::library::Text;
using sunda::library::ToError;
using sunda::library::Unwrap;

sunda_type sunda_module::Add(const sunda::Record& record) {
  const std::lock_guard lock(mutex_);
  const sunda_type type = (std::size(kScalars) + records_.size()) * kBase;
  records_.push_back(&record);
  return record_types_[&record] = type;
}

ValueType sunda_module::Decode(sunda_type type) {
  if (const sunda_type level = type % kBase; level != 0) {
    const ValueType element = Decode(type / kBase);
    if (level > sunda::library::kConstLevel) return sunda::kVoid;
    return level == sunda::library::kConstLevel ? ConstArrayOf(element) : ArrayOf(element);
  }
  if (type / kBase < std::size(kScalars)) return kScalars[type / kBase];
  const size_t number = type / kBase - std::size(kScalars);
  const std::lock_guard lock(mutex_);
  return number < records_.size() ? *records_[number] : sunda::kVoid;
}

sunda_type sunda_module::Encode(ValueType type) {
  sunda_type levels = 0;
  sunda_type scale = 1;
  for (; type.is_array(); type = type.element(), scale *= kBase) {
    levels += scale * (type.is_const_array() ? SUNDA_CONST_ARRAY(0) : SUNDA_ARRAY(0));
  }
  if (type.record() == nullptr) {
    const auto is_it = [&](ValueType each) {
      return each.kind() == type.kind() && each.is_unsigned() == type.is_unsigned();
    };
    return levels + scale * kBase * (std::ranges::find_if(kScalars, is_it) - std::begin(kScalars));
  }
  const std::lock_guard lock(mutex_);
  return levels + scale * record_types_[type.record()];
}

Datum sunda_module::Import(const sunda_datum& datum) {
  if (datum.object != nullptr) return datum.object->datum;
  if (datum.buffer != nullptr) return datum.buffer->buffer;
  const ValueType type = Decode(datum.type);
  if (datum.is_null) return Datum::Null(type);
  if (type.is_reference()) return Datum::Span(type, datum.elements, datum.length);
  return type.is_float() ? Datum::Float(type, datum.real) : Datum::Integer(type, datum.integer);
}

sunda_datum sunda_module::Export(const Datum& datum) {
  const bool is_object = datum.type().is_reference() && !datum.is_null();
  return {.type = Encode(datum.type()),
          .integer = datum.integer(),
          .real = datum.real(),
          .length = datum.length(),
          .object = is_object ? new sunda_object{shared_from_this(), datum} : nullptr,
          .is_null = datum.is_null()};
}

sunda_error* sunda_error_new(const char* message) {
  return ToError(absl::AbortedError(Text(message)));
}

void sunda_error_free(sunda_error* error) { delete error; }

sunda_status sunda_error_status(const sunda_error* error) {
  switch (error->status.code()) {
    case absl::StatusCode::kInvalidArgument: return SUNDA_MISUSE;
    case absl::StatusCode::kUnimplemented:
    case absl::StatusCode::kResourceExhausted: return SUNDA_REFUSED;
    case absl::StatusCode::kAborted: return SUNDA_PROGRAM_FAILED;
    case absl::StatusCode::kDataLoss: return SUNDA_DATA_LOST;
    default: return SUNDA_DEVICE_FAILED;
  }
}

const char* sunda_error_message(const sunda_error* error) { return error->message.c_str(); }

sunda_code sunda_error_code(const sunda_error* error) {
  const std::optional<sunda::Failure> failure = sunda::FailureOf(error->status);
  return failure ? static_cast<sunda_code>(failure->code) : 0;
}

int sunda_error_line(const sunda_error* error) {
  const std::optional<sunda::Failure> failure = sunda::FailureOf(error->status);
  return failure ? failure->line : 0;
}

sunda_module* sunda_module_new() {
  const auto module = std::make_shared<sunda_module>();
  module->callers_share = module;
  return module.get();
}

void sunda_module_free(sunda_module* module) {
  if (module != nullptr) std::exchange(module->callers_share, nullptr).reset();
}

const sunda_function* sunda_declare(sunda_module* module, const char* name,
                                    const sunda_type* parameters, size_t count, sunda_type result,
                                    const char* file, int line) {
  return reinterpret_cast<const sunda_function*>(
      &module->Declare(Text(name), sunda::library::DecodeAll(*module, parameters, count),
                       module->Decode(result), {Text(file), line}));
}

const sunda_function* sunda_declare_host_function(sunda_module* module, const char* name,
                                                  const sunda_type* parameters, size_t count,
                                                  sunda_type result, sunda_callback callback,
                                                  void* context) {
  sunda::HostCallback wrapped;
  if (callback != nullptr) {
    wrapped = [=](sunda::Heap& heap, std::span<const Datum> arguments) {
      return sunda::library::CallBack(*module, callback, context, heap, arguments);
    };
  }
  return reinterpret_cast<const sunda_function*>(&module->DeclareHostFunction(
      Text(name), sunda::library::DecodeAll(*module, parameters, count), module->Decode(result),
      std::move(wrapped)));
}

sunda_type sunda_declare_record(sunda_module* module, const char* name) {
  return module->Add(module->DeclareRecord(Text(name)));
}

const sunda_field* sunda_declare_field(sunda_module* module, sunda_type record, const char* name,
                                       sunda_type type) {
  const sunda::Record* owner = module->Decode(record).record();
  if (owner == nullptr) return nullptr;
  return reinterpret_cast<const sunda_field*>(
      &module->DeclareField(*owner, Text(name), module->Decode(type)));
}

sunda_code sunda_declare_error(sunda_module* module, const char* message) {
  return static_cast<sunda_code>(module->DeclareError(Text(message)));
}

sunda_error* sunda_substitute(const sunda_function* function, const sunda_function* replacement) {
  return ToError(Unwrap(function).module->Substitute(Unwrap(function), Unwrap(replacement)));
}

sunda_heap* sunda_heap_new(sunda_module* module) {
  return new sunda_heap{module->shared_from_this(), sunda::Heap(*module)};
}

sunda_heap* sunda_heap_of(const sunda_object* object) {
  return new sunda_heap{object->module, *sunda::Heap::Of(object->datum)};
}

void sunda_heap_free(sunda_heap* heap) { delete heap; }
void sunda_object_free(sunda_object* object) { delete object; }

sunda_error* sunda_heap_new_record(sunda_heap* heap, sunda_type record, sunda_datum* object) {
  const sunda::Record* type = heap->module->Decode(record).record();
  return type == nullptr ? Missing("record") : Give(*heap, heap->heap.New(*type), object);
}

sunda_error* sunda_heap_new_array(sunda_heap* heap, sunda_type element, size_t length,
                                  sunda_datum* array) {
  return Give(*heap, heap->heap.NewArray(heap->module->Decode(element), length), array);
}

sunda_error* sunda_heap_load_field(sunda_heap* heap, const sunda_datum* object,
                                   const sunda_field* field, sunda_datum* value) {
  if (field == nullptr) return Missing("field");
  return Give(*heap, heap->heap.Load(heap->module->Import(*object), Unwrap(field)), value);
}

sunda_error* sunda_heap_store_field(sunda_heap* heap, const sunda_datum* object,
                                    const sunda_field* field, const sunda_datum* value) {
  if (field == nullptr) return Missing("field");
  sunda_module& module = *heap->module;
  return ToError(heap->heap.Store(module.Import(*object), Unwrap(field), module.Import(*value)));
}

sunda_error* sunda_heap_load(sunda_heap* heap, const sunda_datum* array, size_t index,
                             sunda_datum* value) {
  return Give(*heap, heap->heap.Load(heap->module->Import(*array), index), value);
}

sunda_error* sunda_heap_store(sunda_heap* heap, const sunda_datum* array, size_t index,
                              const sunda_datum* value) {
  sunda_module& module = *heap->module;
  return ToError(heap->heap.Store(module.Import(*array), index, module.Import(*value)));
}

#include "sunda/datum.h"

#include <bit>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/float_mode.h"
#include "base/status.h"
#include "sunda/impl/buffer_memory.h"
#include "sunda/impl/heap_host.h"
#include "sunda/impl/module_tables.h"

namespace sunda::inline v1 {
namespace {

absl::StatusOr<Value> Import(HeapHost::Turn& turn, const Datum& datum, ValueType type,
                             const std::string& subject) {
  const absl::StatusOr<Value> value = turn.Import(datum, type);
  if (value.ok()) return *value;
  return absl::InvalidArgumentError(absl::StrCat(subject, " ", value.status().message()));
}

absl::StatusOr<Value> ImportObject(HeapHost::Turn& turn, const Datum& object, const Member& field) {
  if (object.is_null()) return absl::InvalidArgumentError("null has no field " + field.name);
  return Import(turn, object, *field.record, "the object of " + field.name);
}

absl::StatusOr<Value> ImportArray(HeapHost::Turn& turn, const Datum& array, size_t index) {
  if (!array.type().is_array()) {
    return absl::InvalidArgumentError(array.type().ToString() + " is not an array");
  }
  if (index >= array.length()) {
    return absl::InvalidArgumentError(
        absl::StrCat("index ", index, " is out of bounds for length ", array.length()));
  }
  return Import(turn, array, array.type(), "the array");
}

absl::StatusOr<Datum> Made(HeapHost& host, Completion made, ValueType type) {
  if (!made.threw()) return host.Export(made.value, type);
  absl::Status status = absl::ResourceExhaustedError(host.ExceptionOf(made.exception).message);
  host.Release(made.exception);
  return status;
}

}  // namespace

Datum::Datum(const AnyBuffer& buffer)
    : type_(ArrayOf(buffer.element_type())),
      value_{buffer.address()},
      length_(buffer.length()),
      buffer_(buffer.memory_) {}

Datum Datum::Integer(ValueType type, int64_t value) {
  if (type == kBool) return value != 0;
  Datum datum;
  if (!type.is_integer()) return datum;
  datum.type_ = type;
  datum.value_ = Value::Stored(type.kind(), static_cast<uint64_t>(value));
  return datum;
}

Datum Datum::Float(ValueType type, double value) {
  if (type == kF32) return ToFloat(value);
  return type == kF64 ? Datum(value) : Datum();
}

Datum Datum::Span(ValueType array, void* elements, size_t length) {
  Datum datum;
  if (!array.element().has_values() || array.element().is_reference()) return datum;
  datum.type_ = array;
  datum.value_ = {std::bit_cast<uint64_t>(elements)};
  datum.length_ = length;
  datum.is_span_ = true;
  return datum;
}

Datum Datum::Null(ValueType type) {
  Datum datum;
  if (type.is_reference()) datum.type_ = type;
  return datum;
}

int64_t Datum::integer() const {
  if (type_ == kU32) return static_cast<uint32_t>(value_.bits);
  return type_.is_integer() || type_ == kBool ? value_.i64() : 0;
}

double Datum::real() const {
  return type_ == kF32 ? ToDouble(value_.f32()) : type_ == kF64 ? value_.f64() : 0;
}

Heap::Heap(Module& module) : host_(std::make_shared<HeapHost>(module)) {}

std::optional<Heap> Heap::Of(const Datum& object) {
  std::shared_ptr<HeapHost> host = HeapHost::Of(object);
  if (host == nullptr) return std::nullopt;
  return Heap(std::move(host));
}

absl::StatusOr<Datum> Heap::New(const Record& record) const {
  const HeapHost::Turn turn(*host_);
  return Made(*host_, host_->New(record), record);
}

absl::StatusOr<Datum> Heap::NewArray(ValueType element, size_t length) const {
  if (!element.has_values() || length > INT32_MAX) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no array of ", length, " elements of ", element.ToString()));
  }
  const Class& type = ModuleTables::Of(host_->module()).ArrayClass(element);
  const HeapHost::Turn turn(*host_);
  const Value lengths[] = {Value::I32(static_cast<int32_t>(length))};
  return Made(*host_, host_->NewArray(type, lengths), ArrayOf(element));
}

absl::StatusOr<Datum> Heap::Load(const Datum& object, const Member& field) const {
  HeapHost::Turn turn(*host_);
  SUNDA_ASSIGN_OR_RETURN(const Value handle, ImportObject(turn, object, field));
  return host_->Export(host_->LoadField(handle, field), field.value_type);
}

absl::Status Heap::Store(const Datum& object, const Member& field, const Datum& value) const {
  HeapHost::Turn turn(*host_);
  SUNDA_ASSIGN_OR_RETURN(const Value handle, ImportObject(turn, object, field));
  SUNDA_ASSIGN_OR_RETURN(const Value stored, Import(turn, value, field.value_type, field.name));
  host_->StoreField(handle, field, stored);
  return absl::OkStatus();
}

absl::StatusOr<Datum> Heap::Load(const Datum& array, size_t index) const {
  HeapHost::Turn turn(*host_);
  SUNDA_ASSIGN_OR_RETURN(const Value handle, ImportArray(turn, array, index));
  const ValueType type = array.type().element();
  Datum element =
      host_->Export(host_->LoadElement(handle, static_cast<int32_t>(index), type.kind()), type);
  SUNDA_RETURN_IF_ERROR(turn.Finish());
  return element;
}

absl::Status Heap::Store(const Datum& array, size_t index, const Datum& value) const {
  if (array.type().is_const_array()) {
    return absl::InvalidArgumentError("cannot store to a " + array.type().ToString());
  }
  HeapHost::Turn turn(*host_);
  SUNDA_ASSIGN_OR_RETURN(const Value handle, ImportArray(turn, array, index));
  const ValueType type = array.type().element();
  SUNDA_ASSIGN_OR_RETURN(const Value stored, Import(turn, value, type, "the element"));
  host_->StoreElement(handle, static_cast<int32_t>(index), type.kind(), stored);
  return turn.Finish();
}

}  // namespace sunda::inline v1

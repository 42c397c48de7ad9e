#include "runtime/plain_host.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "runtime/element_type.h"

namespace sunda {
namespace {

// An array of references holds handles.
size_t StorageSize(Kind kind) { return kind == Kind::kRef ? sizeof(Value) : SizeOf(kind); }

std::string MessageOf(Trap trap, std::span<const Value> details) {
  switch (trap) {
    case Trap::kNullPointer: return "null reference";
    case Trap::kOutOfBounds:
      return absl::StrCat("index ", details[0].i32(), " is out of bounds for length ",
                          details[1].i32());
    case Trap::kDivisionByZero: return "division by zero";
    case Trap::kClassCast: return "the object is not of the expected class";
    case Trap::kStackOverflow: return "stack overflow";
  }
  SUNDA_UNREACHABLE();
}

}  // namespace

std::string PlainException::ToString() const {
  std::string text = message;
  for (const auto& [method, line] : frames) {
    absl::StrAppend(&text, "\n  at ", method->name);
    if (method->source_file.empty()) continue;
    absl::StrAppend(&text, " (", method->source_file, line > 0 ? absl::StrCat(":", line) : "", ")");
  }
  return text;
}

struct PlainHost::Object {
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  size_t bytes() const { return length * StorageSize(element); }

  std::byte* ElementAt(int32_t index, Kind kind) const {
    SUNDA_CHECK(0 <= index && index < length && StorageSize(kind) == StorageSize(element));
    return elements + index * StorageSize(kind);
  }

  uint64_t handle_count = 1;
  const Class* type = nullptr;  // Unless it is the caller's array, or the host's exception.
  Kind element = Kind::kVoid;
  int32_t length = 0;
  std::byte* elements = nullptr;
  std::unique_ptr<void, Free> storage;
  std::unordered_map<const Field*, Value> fields;
  PlainException exception;
};

PlainHost::PlainHost() = default;
PlainHost::~PlainHost() = default;

PlainHost::Object& PlainHost::ObjectOf(Value reference) {
  SUNDA_CHECK(reference.bits != 0);
  return *std::bit_cast<Object*>(reference.bits);
}

Value PlainHost::NewObject() {
  auto object = std::make_unique<Object>();
  const Value reference = {std::bit_cast<uint64_t>(object.get())};
  objects_.emplace(reference.bits, std::move(object));
  return reference;
}

absl::StatusOr<Value> PlainHost::Wrap(Kind element, void* elements, size_t length) {
  if (element == Kind::kVoid || element == Kind::kRef) {
    return absl::InvalidArgumentError("only an array of primitives can be the caller's memory");
  }
  if (length > INT32_MAX) {
    return absl::InvalidArgumentError(
        absl::StrCat("an array has at most ", INT32_MAX, " elements, not ", length));
  }
  if (elements == nullptr && length > 0) {
    return absl::InvalidArgumentError("the array's elements are at a null address");
  }
  if (std::bit_cast<uintptr_t>(elements) % SizeOf(element) != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the array's elements are not aligned to ", SizeOf(element), " bytes"));
  }
  const Value reference = NewObject();
  Object& array = ObjectOf(reference);
  array.element = element;
  array.length = static_cast<int32_t>(length);
  array.elements = static_cast<std::byte*>(elements);
  return reference;
}

const PlainException& PlainHost::ExceptionOf(Value exception) const {
  return objects_.at(exception.bits)->exception;
}

int32_t PlainHost::Length(Value array) { return ObjectOf(array).length; }

bool PlainHost::Overlap(Value a, Value b) {
  const Object& first = ObjectOf(a);
  const Object& second = ObjectOf(b);
  const auto first_begin = std::bit_cast<uintptr_t>(first.elements);
  const auto second_begin = std::bit_cast<uintptr_t>(second.elements);
  return std::max(first_begin, second_begin) <
         std::min(first_begin + first.bytes(), second_begin + second.bytes());
}

Value PlainHost::Duplicate(Value reference) {
  ++ObjectOf(reference).handle_count;
  return reference;
}

void PlainHost::Release(Value reference) {
  if (--ObjectOf(reference).handle_count == 0) objects_.erase(reference.bits);
}

Kind PlainHost::ElementKind(Value object) { return ObjectOf(object).element; }

const Class& PlainHost::ClassOf(Value object) {
  // By Kind, for the arrays that were wrapped and for exceptions.
  static const auto& unnamed = *new auto([] {
    std::array<Class, static_cast<size_t>(Kind::kRef)> classes;
    for (size_t i = 0; i < classes.size(); ++i) {
      const auto element = static_cast<Kind>(i);
      classes[i] = {i == 0 ? "exception" : std::string(NameOf(element)) + "[]", element};
    }
    return classes;
  }());
  const Object& instance = ObjectOf(object);
  return instance.type != nullptr ? *instance.type : unnamed[static_cast<size_t>(instance.element)];
}

bool PlainHost::InstanceOf(Value object, const Class& type) {
  const Object& instance = ObjectOf(object);
  if (instance.type != nullptr) return instance.type->HasFieldsOf(&type);
  return type.element != Kind::kVoid && type.element == instance.element;
}

// A reference is counted both when it is loaded and, for good, when it is stored.
Value PlainHost::Copy(Kind kind, Value value) {
  if (kind == Kind::kRef && value.bits != 0) return Duplicate(value);
  return Value::Stored(kind, value.bits);
}

Value PlainHost::LoadElement(Value array, int32_t index, Kind kind) {
  Value value;
  const std::byte* element = ObjectOf(array).ElementAt(index, kind);
  WithElementType(StorageSize(kind), [&]<typename T>(T bits) {
    std::memcpy(&bits, element, sizeof(T));
    value.bits = bits;
  });
  return Copy(kind, value);
}

Completion PlainHost::StoreElement(Value array, int32_t index, Kind kind, Value value) {
  const Value stored = Copy(kind, value);
  std::byte* element = ObjectOf(array).ElementAt(index, kind);
  WithElementType(StorageSize(kind),
                  [&]<typename T>(T) { std::memcpy(element, &stored.bits, sizeof(T)); });
  return {};
}

Value PlainHost::LoadField(Value object, const Field& field) {
  return Copy(field.type.kind, ObjectOf(object).fields[&field]);
}

void PlainHost::StoreField(Value object, const Field& field, Value value) {
  ObjectOf(object).fields[&field] = Copy(field.type.kind, value);
}

Value PlainHost::LoadStatic(const Field& field) { return Copy(field.type.kind, statics_[&field]); }

void PlainHost::StoreStatic(const Field& field, Value value) {
  statics_[&field] = Copy(field.type.kind, value);
}

// `place` is an i32, or else has 8 bytes.
Value PlainHost::Update(Kind kind, void* place, AtomicUpdate update) {
  const uint64_t value = Copy(kind, update.value).bits;
  const auto apply = [&]<typename T>(T* bits) -> uint64_t {
    const std::atomic_ref<T> atomic(*bits);
    if (update.sort == AtomicUpdate::kAdd) return atomic.fetch_add(static_cast<T>(value));
    if (update.sort == AtomicUpdate::kExchange) return atomic.exchange(static_cast<T>(value));
    auto old = static_cast<T>(update.expected.bits);
    atomic.compare_exchange_strong(old, static_cast<T>(value));
    return old;
  };
  return Copy(kind, {kind == Kind::kI32 ? apply(static_cast<uint32_t*>(place))
                                        : apply(static_cast<uint64_t*>(place))});
}

Value PlainHost::UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) {
  return Update(kind, ObjectOf(array).ElementAt(index, kind), update);
}

Value PlainHost::UpdateField(Value object, const Field& field, AtomicUpdate update) {
  Value& place = (field.is_static ? statics_ : ObjectOf(object).fields)[&field];
  return Update(field.type.kind, &place, update);
}

Completion PlainHost::Call(const Method& method, std::span<const Value> /*arguments*/) {
  return Throw(absl::StrCat("cannot call ", method.name, ", which has no body"));
}

Completion PlainHost::CallVirtual(const Method& method, std::span<const Value> /*arguments*/) {
  return Throw(absl::StrCat("cannot call ", method.name, ": this host has no virtual methods"));
}

Completion PlainHost::New(const Class& type) {
  const Value reference = NewObject();
  ObjectOf(reference).type = &type;
  return {reference};
}

Completion PlainHost::NewArray(const Class& type, std::span<const Value> lengths) {
  if (lengths.size() != 1) return Throw("this host allocates one dimension of an array at a time");
  const int32_t length = lengths[0].i32();
  if (length < 0) return Throw(absl::StrCat("negative array length ", length));
  std::unique_ptr<void, Object::Free> storage(
      std::calloc(std::max(length, 1), StorageSize(type.element)));
  if (storage == nullptr) return Throw(absl::StrCat("out of memory for ", length, " elements"));
  const Completion made = New(type);
  Object& array = ObjectOf(made.value);
  array.element = type.element;
  array.length = length;
  array.elements = static_cast<std::byte*>(storage.get());
  array.storage = std::move(storage);
  return made;
}

Completion PlainHost::Throw(std::string message) {
  const Value exception = NewObject();
  ObjectOf(exception).exception.message = std::move(message);
  return {.exception = exception};
}

Value PlainHost::MakeException(const Method& /*method*/, TrapInfo trap,
                               std::span<const Value> details) {
  const Value exception = Throw(MessageOf(trap.trap, details)).exception;
  ObjectOf(exception).exception.trap = trap.trap;
  return exception;
}

void PlainHost::AttachFrames(Value exception, std::span<const StackFrame> frames) {
  Object& object = ObjectOf(exception);
  if (object.exception.message.empty()) {
    object.exception.message = object.type != nullptr ? object.type->name : "an array";
  }
  object.exception.frames.assign(frames.begin(), frames.end());
}

absl::Status PlainHost::Pin(std::span<PinnedArray> arrays) {
  for (PinnedArray& pinned : arrays) pinned.elements = ObjectOf(pinned.array).elements;
  return absl::OkStatus();
}

}  // namespace sunda

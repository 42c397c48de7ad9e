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
#include "graph/signature.h"
#include "runtime/support/element_type.h"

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
    case Trap::kNegativeLength: return absl::StrCat("negative array length ", details[0].i32());
  }
  SUNDA_UNREACHABLE();
}

// For the arrays that were wrapped, and with kVoid for exceptions.
const Class& OwnClass(Kind element) {
  static const auto& classes = *new auto([] {
    std::array<Class, static_cast<size_t>(Kind::kRef) + 1> all;
    for (size_t i = 0; i < all.size(); ++i) {
      const auto kind = static_cast<Kind>(i);
      all[i] = {i == 0 ? "exception" : std::string(NameOf(kind)) + "[]", kind};
    }
    return all;
  }());
  return classes[static_cast<size_t>(element)];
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

  using FieldValue = std::pair<const Field*, Value>;

  size_t bytes() const { return length * StorageSize(type->element); }

  std::byte* ElementAt(int32_t index, Kind kind) const {
    SUNDA_CHECK(0 <= index && index < length && IsAccessibleAs(type->element, kind));
    return elements + index * StorageSize(kind);
  }

  std::span<Value> references() const {
    if (type->element != Kind::kRef) return {};
    return {reinterpret_cast<Value*>(elements), static_cast<size_t>(length)};
  }

  Value& operator[](const Field& field) {
    const auto found = std::ranges::find(fields, &field, &FieldValue::first);
    return found != fields.end() ? found->second : fields.emplace_back(&field, Value()).second;
  }

  const Class* type;
  size_t rank;  // In `objects_`.
  uint64_t reference_count = 1;
  int32_t length = 0;
  std::byte* elements = nullptr;
  std::unique_ptr<void, Free> storage;
  std::vector<FieldValue> fields;
  std::unique_ptr<PlainException> exception;
  Object* next_dead = nullptr;
};

PlainHost::PlainHost() = default;
PlainHost::~PlainHost() = default;

PlainHost::Object& PlainHost::ObjectOf(Value reference) {
  SUNDA_CHECK(reference.bits != 0);
  return *std::bit_cast<Object*>(reference.bits);
}

Value PlainHost::NewObject(const Class& type) {
  objects_.push_back(std::make_unique<Object>(&type, objects_.size()));
  return {std::bit_cast<uint64_t>(objects_.back().get())};
}

absl::StatusOr<Value> PlainHost::Wrap(Kind element, void* elements, size_t length) {
  return Wrap(OwnClass(element), elements, length);
}

absl::StatusOr<Value> PlainHost::Wrap(const Class& type, void* elements, size_t length) {
  const Kind element = type.element;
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
  const Value reference = NewObject(type);
  Object& array = ObjectOf(reference);
  array.length = static_cast<int32_t>(length);
  array.elements = static_cast<std::byte*>(elements);
  return reference;
}

Value PlainHost::NewRecord(const Class& type,
                           std::initializer_list<std::pair<const Field*, Value>> fields) {
  const Value record = NewObject(type);
  for (const auto& [field, value] : fields) StoreField(record, *field, value);
  return record;
}

Value PlainHost::NewArrayOf(const Class& type, std::span<const Value> elements) {
  SUNDA_CHECK(type.element != Kind::kVoid && elements.size() <= INT32_MAX);
  const auto length = static_cast<int32_t>(elements.size());
  const Completion made = NewArray(type, {{Value::I32(length)}});
  SUNDA_CHECK(!made.threw());
  for (int32_t index = 0; index < length; ++index) {
    StoreElement(made.value, index, type.element, elements[index]);
  }
  return made.value;
}

void* PlainHost::ElementsOf(Value array, Kind kind) {
  SUNDA_CHECK(IsAccessibleAs(ObjectOf(array).type->element, kind));
  return ObjectOf(array).elements;
}

PlainException& PlainHost::DetailsOf(Value exception) const {
  Object& object = ObjectOf(exception);
  SUNDA_CHECK(object.rank < objects_.size() && objects_[object.rank].get() == &object);
  if (object.exception == nullptr) {
    object.exception =
        std::make_unique<PlainException>(PlainException{.message = object.type->name});
  }
  return *object.exception;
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
  ++ObjectOf(reference).reference_count;
  return reference;
}

void PlainHost::Release(Value reference) {
  Object* dead = nullptr;  // A long list must not take a deep recursion.
  const auto drop = [&](Value held) {
    if (held.bits == 0 || --ObjectOf(held).reference_count != 0) return;
    ObjectOf(held).next_dead = std::exchange(dead, &ObjectOf(held));
  };
  for (drop(reference); dead != nullptr;) {
    const Object& object = *std::exchange(dead, dead->next_dead);
    Forget({std::bit_cast<uint64_t>(&object)});
    for (const Value element : object.references()) drop(element);
    for (const auto& [field, value] : object.fields) {
      if (field->type.kind == Kind::kRef) drop(value);
    }
    objects_.back()->rank = object.rank;
    objects_.back().swap(objects_[object.rank]);
    objects_.pop_back();
  }
}

Kind PlainHost::ElementKind(Value object) { return ObjectOf(object).type->element; }

const Class& PlainHost::ClassOf(Value object) { return *ObjectOf(object).type; }

bool PlainHost::InstanceOf(Value object, const Class& type) {
  const Class& actual = ClassOf(object);
  const bool is_wrapped = actual.element != Kind::kVoid && &actual == &OwnClass(actual.element);
  return is_wrapped ? actual.element == type.element : actual.HasFieldsOf(&type);
}

Value PlainHost::Copy(Kind kind, Value value) {
  if (kind == Kind::kRef && value.bits != 0) return Duplicate(value);
  return Value::Stored(kind, value.bits);
}

void PlainHost::Assign(Kind kind, Value& place, Value value) {
  const Value old = std::exchange(place, Copy(kind, value));
  if (kind == Kind::kRef && old.bits != 0) Release(old);
}

void* PlainHost::ElementAt(Value array, int32_t index, Kind kind, bool /*writes*/) {
  return ObjectOf(array).ElementAt(index, kind);
}

Value PlainHost::LoadElement(Value array, int32_t index, Kind kind) {
  Value value;
  const void* element = ElementAt(array, index, kind, false);
  WithElementType(StorageSize(kind), [&]<typename T>(T bits) {
    std::memcpy(&bits, element, sizeof(T));
    value.bits = bits;
  });
  return Copy(kind, value);
}

Completion PlainHost::StoreElement(Value array, int32_t index, Kind kind, Value value) {
  void* element = ElementAt(array, index, kind, true);
  if (kind == Kind::kRef) {
    Assign(kind, ObjectOf(array).references()[index], value);
  } else {
    WithElementType(SizeOf(kind),
                    [&]<typename T>(T) { std::memcpy(element, &value.bits, sizeof(T)); });
  }
  return {};
}

Value PlainHost::LoadField(Value object, const Field& field) {
  return Copy(field.type.kind, ObjectOf(object)[field]);
}

void PlainHost::StoreField(Value object, const Field& field, Value value) {
  Assign(field.type.kind, ObjectOf(object)[field], value);
}

Value PlainHost::LoadStatic(const Field& field) { return Copy(field.type.kind, statics_[&field]); }

void PlainHost::StoreStatic(const Field& field, Value value) {
  Assign(field.type.kind, statics_[&field], value);
}

// Only the caller's memory, which holds no references, can be shared with another thread.
Value PlainHost::Update(Kind kind, void* place, AtomicUpdate update) {
  if (kind == Kind::kRef) {
    Value& reference = *static_cast<Value*>(place);
    const Value old = Copy(kind, reference);
    if (update.sort == AtomicUpdate::kExchange || old == update.expected) {
      Assign(kind, reference, update.value);
    }
    return old;
  }
  const auto apply = [&]<typename T>(T* bits) -> uint64_t {
    const std::atomic_ref<T> atomic(*bits);
    const auto value = static_cast<T>(update.value.bits);
    if (update.sort == AtomicUpdate::kAdd) return atomic.fetch_add(value);
    if (update.sort == AtomicUpdate::kExchange) return atomic.exchange(value);
    auto old = static_cast<T>(update.expected.bits);
    atomic.compare_exchange_strong(old, value);
    return old;
  };
  return Value::Stored(kind, kind == Kind::kI32 ? apply(static_cast<uint32_t*>(place))
                                                : apply(static_cast<uint64_t*>(place)));
}

Completion PlainHost::UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) {
  return {Update(kind, ElementAt(array, index, kind, true), update)};
}

Completion PlainHost::UpdateField(Value object, const Field& field, AtomicUpdate update) {
  return {Update(field.type.kind, field.is_static ? &statics_[&field] : &ObjectOf(object)[field],
                 update)};
}

Completion PlainHost::Call(const Method& method, std::span<const Value> /*arguments*/) {
  return Throw(absl::StrCat("cannot call ", method.name, ", which has no body"));
}

Completion PlainHost::CallVirtual(const Method& method, std::span<const Value> arguments) {
  return Throw(absl::StrCat("cannot call ", method.name, ", which has no body for a ",
                            ClassOf(arguments[0]).name));
}

Completion PlainHost::New(const Class& type) { return {NewObject(type)}; }

Completion PlainHost::NewArray(const Class& type, std::span<const Value> lengths) {
  if (lengths.size() != 1) return Throw("this host allocates one dimension of an array at a time");
  const int32_t length = lengths[0].i32();
  if (length < 0) return Throw(MessageOf(Trap::kNegativeLength, lengths));
  std::unique_ptr<void, Object::Free> storage(
      std::calloc(std::max(length, 1), StorageSize(type.element)));
  if (storage == nullptr) return Throw(absl::StrCat("out of memory for ", length, " elements"));
  const Completion made = New(type);
  Object& array = ObjectOf(made.value);
  array.length = length;
  array.elements = static_cast<std::byte*>(storage.get());
  array.storage = std::move(storage);
  return made;
}

Completion PlainHost::Throw(std::string message) {
  const Value exception = NewObject(OwnClass(Kind::kVoid));
  ObjectOf(exception).exception =
      std::make_unique<PlainException>(PlainException{.message = std::move(message)});
  return {.exception = exception};
}

Value PlainHost::MakeException(const Method& /*method*/, TrapInfo trap,
                               std::span<const Value> details) {
  const Value exception = Throw(MessageOf(trap.trap, details)).exception;
  ObjectOf(exception).exception->trap = trap.trap;
  return exception;
}

void PlainHost::AttachFrames(Value exception, std::span<const StackFrame> frames) {
  DetailsOf(exception).frames.assign(frames.begin(), frames.end());
}

absl::Status PlainHost::Pin(std::span<PinnedArray> arrays) {
  for (PinnedArray& pinned : arrays) pinned.elements = ObjectOf(pinned.array).elements;
  return absl::OkStatus();
}

}  // namespace sunda

#include "runtime/interpreter/rehearsal_host.h"

#include <algorithm>
#include <bit>

namespace sunda {
namespace {

// The price of an array, so that a bound on steps is one on memory too.
constexpr double kElementsPerStep = 16;

}  // namespace

RehearsalHost::~RehearsalHost() {
  for (const auto& [hash, write] : writes_) {
    Drop(Kind::kRef, write.location.object);
    Drop(write.location.kind(), write.value);
  }
}

Completion RehearsalHost::Refuse() {
  has_refused_ = true;
  steps_left_ = 0;
  return {};
}

Completion RehearsalHost::NewArray(const Class& type, std::span<const Value> lengths) {
  double elements = 1;
  for (const Value length : lengths) elements *= std::max(length.i32(), 1);
  const double price = std::min(elements / kElementsPerStep, 0x1p62);
  steps_left_ -= static_cast<int64_t>(price);
  return steps_left_ > 0 ? host_.NewArray(type, lengths) : Completion{};
}

// A value of the wrong class would be loaded again, and then be used as one of the right class.
Completion RehearsalHost::StoreElement(Value array, int32_t index, Kind kind, Value value) {
  if (kind == Kind::kRef && value.bits != 0) {
    const Class* admitted = ClassOf(array).element_class;
    if (admitted != nullptr && !InstanceOf(value, *admitted)) return Refuse();
  }
  Store({array, nullptr, index, kind}, value);
  return {};
}

Completion RehearsalHost::Call(const Method& /*method*/, std::span<const Value> /*arguments*/) {
  return Refuse();
}

absl::Status RehearsalHost::Pin(std::span<PinnedArray> /*arrays*/) {
  return absl::FailedPreconditionError("a rehearsal launches no kernel");
}

Value RehearsalHost::Copy(Kind kind, Value value) {
  if (kind != Kind::kRef) return Value::Stored(kind, value.bits);
  return value.bits != 0 ? Duplicate(value) : value;
}

void RehearsalHost::Drop(Kind kind, Value value) {
  if (kind == Kind::kRef && value.bits != 0) Release(value);
}

bool RehearsalHost::IsSame(Kind kind, Value a, Value b) {
  return a == b || (kind == Kind::kRef && a.bits != 0 && b.bits != 0 && SameObject(a, b));
}

size_t RehearsalHost::HashOf(const Location& location) {
  const size_t object = location.object.bits != 0 ? IdentityHash(location.object) : 0;
  return object * 0x9e3779b97f4a7c15 + std::bit_cast<size_t>(location.field) +
         static_cast<size_t>(location.index);
}

RehearsalHost::Write* RehearsalHost::Find(const Location& location, size_t hash) {
  for (auto [entry, end] = writes_.equal_range(hash); entry != end; ++entry) {
    const Location& written = entry->second.location;
    if (written.field == location.field && written.index == location.index &&
        IsSame(Kind::kRef, written.object, location.object)) {
      return &entry->second;
    }
  }
  return nullptr;
}

Value RehearsalHost::Load(const Location& location) {
  if (const Write* write = writes_.empty() ? nullptr : Find(location, HashOf(location))) {
    return Copy(location.kind(), write->value);
  }
  const auto [object, field, index, element] = location;
  if (field == nullptr) return host_.LoadElement(object, index, element);
  return field->is_static ? host_.LoadStatic(*field) : host_.LoadField(object, *field);
}

void RehearsalHost::Store(const Location& location, Value value) {
  const size_t hash = HashOf(location);
  Write* write = Find(location, hash);
  if (write == nullptr) {
    write = &writes_.emplace(hash, Write{location})->second;
    write->location.object = Copy(Kind::kRef, location.object);
  }
  const Value old = write->value;
  write->value = Copy(location.kind(), value);
  Drop(location.kind(), old);
}

Value RehearsalHost::Update(const Location& location, AtomicUpdate update) {
  const Value old = Load(location);
  if (update.sort == AtomicUpdate::kAdd) {
    Store(location, {old.bits + update.value.bits});
  } else if (update.sort == AtomicUpdate::kExchange ||
             IsSame(location.kind(), old, update.expected)) {
    Store(location, update.value);
  }
  return old;
}

}  // namespace sunda

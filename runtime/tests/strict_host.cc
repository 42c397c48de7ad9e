#include "runtime/tests/strict_host.h"

#include <algorithm>
#include <unordered_set>

#include "base/check.h"
#include "runtime/heap/handle_table.h"

namespace sunda {

void StrictHost::Enter() const {
  SUNDA_CHECK(!is_pinned_);
  SUNDA_CHECK(std::this_thread::get_id() == thread_);
}

Value StrictHost::Import(Value handle) {
  Enter();
  SUNDA_CHECK(handles_.contains(handle.bits));
  return handles_[handle.bits];
}

Value StrictHost::Import(Kind kind, Value value) {
  Enter();
  return kind == Kind::kRef && value.bits != 0 ? Import(value) : value;
}

Value StrictHost::Export(Value object) { return Export(Kind::kRef, object); }

Value StrictHost::Export(Kind kind, Value value) {
  Enter();
  if (kind != Kind::kRef || value.bits == 0) return value;
  handles_[++last_handle_] = value;
  peak_handle_count_ = std::max(peak_handle_count_, handles_.size());
  return {last_handle_};
}

Completion StrictHost::Export(Completion made) {
  return {Export(made.value), Export(made.exception)};
}

int32_t StrictHost::Length(Value array) { return heap_.Length(Import(array)); }
bool StrictHost::SameObject(Value a, Value b) { return Import(a) == Import(b); }
bool StrictHost::Overlap(Value a, Value b) { return heap_.Overlap(Import(a), Import(b)); }
Value StrictHost::Duplicate(Value reference) { return Export(heap_.Duplicate(Import(reference))); }
Kind StrictHost::ElementKind(Value object) { return heap_.ElementKind(Import(object)); }

void StrictHost::Release(Value reference) {
  heap_.Release(Import(reference));
  handles_.erase(reference.bits);
}

bool StrictHost::InstanceOf(Value object, const Class& type) {
  return heap_.InstanceOf(Import(object), type);
}

Value StrictHost::LoadElement(Value array, int32_t index, Kind kind) {
  return Export(kind, heap_.LoadElement(Import(array), index, kind));
}

Completion StrictHost::StoreElement(Value array, int32_t index, Kind kind, Value value) {
  return heap_.StoreElement(Import(array), index, kind, Import(kind, value));
}

Value StrictHost::LoadField(Value object, const Field& field) {
  return Export(field.type.kind, heap_.LoadField(Import(object), field));
}

void StrictHost::StoreField(Value object, const Field& field, Value value) {
  heap_.StoreField(Import(object), field, Import(field.type.kind, value));
}

Value StrictHost::LoadStatic(const Field& field) {
  return Export(field.type.kind, heap_.LoadStatic(field));
}

void StrictHost::StoreStatic(const Field& field, Value value) {
  heap_.StoreStatic(field, Import(field.type.kind, value));
}

AtomicUpdate StrictHost::Import(Kind kind, AtomicUpdate update) {
  return {update.sort, Import(kind, update.value), Import(kind, update.expected)};
}

Completion StrictHost::UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) {
  return {
      Export(kind, heap_.UpdateElement(Import(array), index, kind, Import(kind, update)).value)};
}

Completion StrictHost::UpdateField(Value object, const Field& field, AtomicUpdate update) {
  const Kind kind = field.type.kind;
  return {Export(kind,
                 heap_.UpdateField(Import(Kind::kRef, object), field, Import(kind, update)).value)};
}

std::unique_ptr<ObjectTable> StrictHost::NewObjectTable() {
  return std::make_unique<HandleTable>(*this, max_copied_bytes);
}

Completion StrictHost::Call(const Method& method, std::span<const Value> arguments) {
  Enter();
  const auto function = functions.find(method.name);
  if (function == functions.end()) return Export(heap_.Call(method, arguments));
  return function->second(arguments);
}

Completion StrictHost::CallVirtual(const Method& method, std::span<const Value> arguments) {
  Import(arguments[0]);
  return Call(method, arguments);
}

Completion StrictHost::Initialize(const Class& type) {
  Enter();
  return initialize(type);
}

Completion StrictHost::New(const Class& type) { return Export(heap_.New(type)); }

Completion StrictHost::NewArray(const Class& type, std::span<const Value> lengths) {
  return Export(heap_.NewArray(type, lengths));
}

void StrictHost::MonitorEnter(Value object) {
  Import(object);
  log.emplace_back("enter");
}

Completion StrictHost::MonitorExit(Value object) {
  Import(object);
  log.emplace_back("exit");
  return {};
}

Value StrictHost::MakeException(const Method& method, TrapInfo trap,
                                std::span<const Value> details) {
  if (trap.tag != 0) log.push_back(method.name + " tag " + std::to_string(trap.tag));
  return Export(heap_.MakeException(method, trap, details));
}

void StrictHost::AttachFrames(Value exception, std::span<const StackFrame> frames) {
  heap_.AttachFrames(Import(exception), frames);
}

absl::Status StrictHost::Pin(std::span<PinnedArray> arrays) {
  std::unordered_set<uint64_t> seen;
  for (PinnedArray& pinned : arrays) {
    PinnedArray inner = {Import(pinned.array)};
    SUNDA_CHECK(seen.insert(inner.array.bits).second);
    SUNDA_CHECK(pinned.element == heap_.ElementKind(inner.array));
    SUNDA_CHECK(pinned.length == heap_.Length(inner.array) && pinned.length > 0);
    SUNDA_CHECK(heap_.Pin({&inner, 1}).ok());
    pinned.elements = inner.elements;
  }
  pinned_array_count_ += arrays.size();
  is_pinned_ = true;
  if (after_pin) after_pin();
  return absl::OkStatus();
}

void StrictHost::Unpin(std::span<const PinnedArray> /*arrays*/) {
  SUNDA_CHECK(is_pinned_);
  is_pinned_ = false;
  if (after_unpin) after_unpin();
}

}  // namespace sunda

// The Host of Interpreter::Rehearse. It reads another host's heap and allocates there, but keeps
// all stores in a buffer of its own, where later loads find them. So an item takes the path that it
// really would, and nobody else can tell that it ran.

#ifndef SUNDA_RUNTIME_INTERPRETER_REHEARSAL_HOST_H_
#define SUNDA_RUNTIME_INTERPRETER_REHEARSAL_HOST_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "runtime/host.h"

namespace sunda {

class RehearsalHost final : public Host {
 public:
  // Arrays are paid for from `steps_left`. What cannot be done in secret sets it to zero, and gives
  // a result that must not be used.
  RehearsalHost(Host& host, int64_t& steps_left) : host_(host), steps_left_(steps_left) {}
  ~RehearsalHost() override;

  bool has_refused() const { return has_refused_; }

  int32_t Length(Value array) override { return host_.Length(array); }
  bool SameObject(Value a, Value b) override { return host_.SameObject(a, b); }
  bool Overlap(Value a, Value b) override { return host_.Overlap(a, b); }
  const Class& ClassOf(Value object) override { return host_.ClassOf(object); }
  bool InstanceOf(Value object, const Class& type) override {
    return host_.InstanceOf(object, type);
  }
  size_t IdentityHash(Value object) override { return host_.IdentityHash(object); }
  Value Duplicate(Value reference) override { return host_.Duplicate(reference); }
  void Release(Value reference) override { host_.Release(reference); }
  Kind ElementKind(Value object) override { return host_.ElementKind(object); }
  bool Reach(Value array, int32_t index) override { return host_.Reach(array, index); }
  Completion New(const Class& type) override { return host_.New(type); }
  Completion NewArray(const Class& type, std::span<const Value> lengths) override;
  Value MakeException(const Method& method, TrapInfo trap,
                      std::span<const Value> details) override {
    return host_.MakeException(method, trap, details);
  }
  void AttachFrames(Value /*exception*/, std::span<const StackFrame> /*frames*/) override {}

  Value LoadStatic(const Field& field) override { return Load({.field = &field}); }
  Value LoadField(Value object, const Field& field) override { return Load({object, &field}); }
  Value LoadElement(Value array, int32_t index, Kind kind) override {
    return Load({array, nullptr, index, kind});
  }
  void StoreStatic(const Field& field, Value value) override { Store({.field = &field}, value); }
  void StoreField(Value object, const Field& field, Value value) override {
    Store({object, &field}, value);
  }
  Completion StoreElement(Value array, int32_t index, Kind kind, Value value) override;
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override {
    return {Update({array, nullptr, index, kind}, update)};
  }
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override {
    return {Update({object, &field}, update)};
  }

  Completion Call(const Method& method, std::span<const Value> arguments) override;
  Completion CallVirtual(const Method& method, std::span<const Value> arguments) override {
    return Call(method, arguments);
  }
  Completion Initialize(const Class& /*type*/) override { return Refuse(); }
  void MonitorEnter(Value /*object*/) override { Refuse(); }
  Completion MonitorExit(Value /*object*/) override { return Refuse(); }
  absl::Status Pin(std::span<PinnedArray> arrays) override;
  void Unpin(std::span<const PinnedArray> /*arrays*/) override {}

 private:
  struct Location {
    Kind kind() const { return field != nullptr ? field->type.kind : element; }

    Value object;                  // Null for a static field.
    const Field* field = nullptr;  // Null for an element.
    int32_t index = 0;
    Kind element = Kind::kVoid;
  };

  // Its references are handles of its own.
  struct Write {
    Location location;
    Value value;
  };

  Completion Refuse();
  Value Copy(Kind kind, Value value);
  void Drop(Kind kind, Value value);
  bool IsSame(Kind kind, Value a, Value b);
  size_t HashOf(const Location& location);
  Write* Find(const Location& location, size_t hash);
  Value Load(const Location& location);
  void Store(const Location& location, Value value);
  Value Update(const Location& location, AtomicUpdate update);

  Host& host_;
  int64_t& steps_left_;
  bool has_refused_ = false;
  std::unordered_multimap<size_t, Write> writes_;  // By HashOf.
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_INTERPRETER_REHEARSAL_HOST_H_

// The Host for a language that has no heap of its own.
//
//   PlainHost host;
//   std::vector<float> y(n);
//   const Value array = host.Wrap(std::span(y));
//   const Value point = host.NewRecord(point_class, {{&x, Value::F64(1)}, {&samples, array}});
//   const Value points = host.NewArrayOf(points_class, {{point, point}});
//
// Wrapped arrays are the caller's memory, and may overlap in any way. References are counted: an
// object lives while a handle, a field or an element names it, and a cycle as long as the host. An
// object is an instance of its class and of that class's bases; a language whose
// Program::IsSubtype says more overrides InstanceOf. A method without a body throws when it is
// called. One thread at a time may use a PlainHost; several may each have one over the same memory.

#ifndef SUNDA_RUNTIME_PLAIN_HOST_H_
#define SUNDA_RUNTIME_PLAIN_HOST_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/host.h"

namespace sunda {

struct PlainException {
  std::optional<Trap> trap;  // Set if a Check failed.
  std::string message;       // Such as "index 7 is out of bounds for length 4".
  std::vector<StackFrame> frames;

  // The message, then a line "  at blur (blur.sir:12)" for each frame.
  std::string ToString() const;
};

template <typename T>
constexpr Kind KindOfElement() {
  if constexpr (std::is_same_v<T, bool>)
    return Kind::kBoolean;
  else if constexpr (std::is_same_v<T, int8_t>)
    return Kind::kI8;
  else if constexpr (std::is_same_v<T, uint8_t>)
    return Kind::kU8;
  else if constexpr (std::is_same_v<T, int16_t>)
    return Kind::kI16;
  else if constexpr (std::is_same_v<T, uint16_t>)
    return Kind::kU16;
  else if constexpr (std::is_same_v<T, int32_t>)
    return Kind::kI32;
  else if constexpr (std::is_same_v<T, int64_t>)
    return Kind::kI64;
  else if constexpr (std::is_same_v<T, float>)
    return Kind::kF32;
  else {
    static_assert(std::is_same_v<T, double>, "no Kind stores this type");
    return Kind::kF64;
  }
}

class PlainHost : public Host {
 public:
  PlainHost();
  ~PlainHost() override;

  // A new array over the caller's memory, which must outlive the array. Refuses an element kind
  // that is not primitive, a misaligned address, and more than 2^31 - 1 elements.
  absl::StatusOr<Value> Wrap(const Class& type, void* elements, size_t length);
  // The same with a class of the host's own, which is an instance of any class with such elements.
  absl::StatusOr<Value> Wrap(Kind element, void* elements, size_t length);
  // For a span that is known to be short enough.
  template <typename T>
  Value Wrap(std::span<T> elements) {
    return Wrap(KindOfElement<T>(), elements.data(), elements.size()).value();
  }

  // These return a handle of the caller's own. References that are passed in are only lent.
  Value NewRecord(const Class& type, std::initializer_list<std::pair<const Field*, Value>> fields);
  Value NewArrayOf(const Class& type, std::span<const Value> elements);

  // Of an array of primitives, such as one that a program has made. Valid as long as the array.
  template <typename T>
  std::span<T> Elements(Value array) {
    return {static_cast<T*>(ElementsOf(array, KindOfElement<T>())),
            static_cast<size_t>(Length(array))};
  }

  // What a thrown object has to say. It is valid while the handle is.
  const PlainException& ExceptionOf(Value exception) const { return DetailsOf(exception); }
  size_t object_count() const { return objects_.size(); }
  bool is_empty() const { return objects_.empty() && statics_.empty(); }

  int32_t Length(Value array) override;
  bool SameObject(Value a, Value b) override { return a == b; }
  bool Overlap(Value a, Value b) override;
  Value LoadStatic(const Field& field) override;

  Value Duplicate(Value reference) override;
  void Release(Value reference) override;
  Kind ElementKind(Value object) override;
  const Class& ClassOf(Value object) override;
  size_t IdentityHash(Value object) override { return object.bits; }
  bool InstanceOf(Value object, const Class& type) override;
  Value LoadElement(Value array, int32_t index, Kind kind) override;
  Completion StoreElement(Value array, int32_t index, Kind kind, Value value) override;
  Value LoadField(Value object, const Field& field) override;
  void StoreField(Value object, const Field& field, Value value) override;
  void StoreStatic(const Field& field, Value value) override;
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override;
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override;
  Completion Call(const Method& method, std::span<const Value> arguments) override;
  Completion CallVirtual(const Method& method, std::span<const Value> arguments) override;
  Completion Initialize(const Class& /*type*/) override { return {}; }
  Completion New(const Class& type) override;
  Completion NewArray(const Class& type, std::span<const Value> lengths) override;
  void MonitorEnter(Value /*object*/) override {}
  Completion MonitorExit(Value /*object*/) override { return {}; }
  Value MakeException(const Method& method, TrapInfo trap, std::span<const Value> details) override;
  void AttachFrames(Value exception, std::span<const StackFrame> frames) override;
  absl::Status Pin(std::span<PinnedArray> arrays) override;
  void Unpin(std::span<const PinnedArray> /*arrays*/) override {}

 protected:
  // For a subclass that gives bodiless methods a meaning.
  Completion Throw(std::string message);
  // For one that watches the accesses of elements: where one is, until the next call of the host.
  virtual void* ElementAt(Value array, int32_t index, Kind kind, bool writes);
  // For one that keeps notes by handle: the object is about to be freed.
  virtual void Forget(Value /*object*/) {}

 private:
  struct Object;

  static Object& ObjectOf(Value reference);
  PlainException& DetailsOf(Value exception) const;
  static void* ElementsOf(Value array, Kind kind);
  Value NewObject(const Class& type);
  Value Copy(Kind kind, Value value);
  void Assign(Kind kind, Value& place, Value value);
  Value Update(Kind kind, void* place, AtomicUpdate update);

  std::vector<std::unique_ptr<Object>> objects_;
  std::unordered_map<const Field*, Value> statics_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_PLAIN_HOST_H_

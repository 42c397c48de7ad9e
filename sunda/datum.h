// Values on the host: what goes into a launch and comes out of it, and the heap that holds the
// objects among them.

#ifndef SUNDA_SUNDA_DATUM_H_
#define SUNDA_SUNDA_DATUM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "sunda/buffer.h"
#include "sunda/types.h"

namespace sunda::inline v1 {

class HeapHost;
class Module;
struct HeapObject;

// Adjacent scalars that outlive the expression: a span, or an array or vector that has a name.
template <typename Range>
concept ScalarRange =
    std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::ranges::borrowed_range<Range> && Scalar<std::ranges::range_value_t<Range>>;

// A value of any ValueType. Copies of an array or a record name the same one.
class Datum {
 public:
  // NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload)
  // No value, of type void.
  Datum() = default;
  // A bool or a number, of type kTypeOf<T>.
  template <Scalar T>
  Datum(T scalar) : type_(kTypeOf<T>) {
    if constexpr (std::is_floating_point_v<T>) {
      value_ = sizeof(T) == 4 ? Value::F32(static_cast<float>(scalar)) : Value::F64(scalar);
    } else {
      value_ = Value::Stored(type_.kind(), static_cast<uint64_t>(scalar));
    }
  }
  // An array over the caller's memory, const if that is. Arrays may overlap in any way. The memory
  // must outlive the array, which a program that stores or returns it keeps for longer than a call.
  template <ScalarRange Range>
  Datum(Range&& range) : Datum(std::ranges::data(range), std::ranges::size(range)) {}
  // An array over a buffer, which it keeps alive.
  Datum(const AnyBuffer& buffer);
  // NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)

  // The same for types that are known at run time. A Datum that makes no sense, such as an Integer
  // of type f32, has the type void, which nothing accepts.
  static Datum Integer(ValueType type, int64_t value);  // Or a bool. It wraps.
  static Datum Float(ValueType type, double value);     // It rounds.
  static Datum Span(ValueType array, void* elements, size_t length);
  static Datum Null(ValueType type);

  // What it is.
  ValueType type() const { return type_; }
  bool is_null() const { return type_.is_reference() && !is_span_ && !buffer_ && !object_; }
  size_t length() const { return length_; }  // Zero unless it is an array.

  // Its value, if its type is kTypeOf<T>.
  template <Scalar T>
  std::optional<T> As() const {
    if (type_ != kTypeOf<T>) return std::nullopt;
    if constexpr (std::is_same_v<T, float>) return value_.f32();
    return std::is_floating_point_v<T> ? static_cast<T>(real()) : static_cast<T>(integer());
  }
  // The value of a bool or any integer, and of any float; zero for the other types.
  int64_t integer() const;
  double real() const;

 private:
  friend class HeapHost;
  template <typename Signature>
  friend class Callable;

  template <typename T>
  Datum(T* elements, size_t length)
      : Datum(Span(std::is_const_v<T> ? ConstArrayOf(kTypeOf<T>) : ArrayOf(kTypeOf<T>),
                   const_cast<std::remove_const_t<T>*>(elements), length)) {}

  ValueType type_;
  Value value_;  // A scalar, or the address of a span.
  size_t length_ = 0;
  bool is_span_ = false;
  std::shared_ptr<const BufferMemory> buffer_;
  std::shared_ptr<const HeapObject> object_;
};

// Holds records and arrays, for a language that has no heap of its own. A launch works in the heap
// of its arguments' objects, or else in a new one; so only a language that makes objects on the
// host, or looks into them there, needs to name one.
//
// An object lives while a Datum or another object names it, and a cycle as long as the heap. A heap
// lives while a copy of it or a Datum for one of its objects does. Any thread may use it, and
// launches in one heap take turns.
class Heap {
 public:
  // An empty one, for the functions of `module`.
  explicit Heap(Module& module);

  Heap(const Heap&) = default;
  Heap& operator=(const Heap&) = default;

  // The heap that has `object`; nothing for a scalar, a span, a buffer or null.
  static std::optional<Heap> Of(const Datum& object);

  // An object whose fields or elements are zero or null.
  absl::StatusOr<Datum> New(const Record& record) const;
  absl::StatusOr<Datum> NewArray(ValueType element, size_t length) const;

  // Read and write a field.
  absl::StatusOr<Datum> Load(const Datum& object, const Member& field) const;
  absl::Status Store(const Datum& object, const Member& field, const Datum& value) const;

  // Read and write an element, of a span or a buffer too.
  absl::StatusOr<Datum> Load(const Datum& array, size_t index) const;
  absl::Status Store(const Datum& array, size_t index, const Datum& value) const;

 private:
  friend class HeapHost;

  explicit Heap(std::shared_ptr<HeapHost> host) : host_(std::move(host)) {}

  std::shared_ptr<HeapHost> host_;
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_DATUM_H_

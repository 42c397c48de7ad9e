// The types of a language's values: numbers, arrays and records.

#ifndef SUNDA_SUNDA_TYPES_H_
#define SUNDA_SUNDA_TYPES_H_

#if __cplusplus < 202002L
#error "Sunda's headers need C++20: compile with -std=c++20"
#endif

#include <cstdint>
#include <string>
#include <type_traits>

#include "graph/symbols.h"
#include "graph/types.h"

namespace sunda::inline v1 {

// A module's declarations are known by their addresses, so they are held by reference.
struct Declaration {
  Declaration() = default;
  Declaration(const Declaration&) = delete;
  Declaration& operator=(const Declaration&) = delete;
};

// A type of object that has fields. Module::DeclareRecord makes one.
struct Record : Class, Declaration {};

// The type of a parameter, result, variable, field or element. It is a plain value, and two that
// are written alike are equal.
class ValueType {
 public:
  // Void: the result of a function that has none.
  constexpr ValueType() = default;
  // A bool or a number. Use the constants below.
  constexpr explicit ValueType(Kind kind, bool is_unsigned = false)
      : kind_(kind), is_unsigned_(is_unsigned) {}
  // A reference to a `record`, or null.
  constexpr ValueType(const Record& record)  // NOLINT(google-explicit-constructor)
      : record_(&record), kind_(Kind::kRef) {}

  // How a value is stored: kRef for an array or a record.
  constexpr Kind kind() const { return is_array() ? Kind::kRef : kind_; }
  // The type as the compiler's core knows it.
  constexpr Declared declared() const {
    return {kind(), is_array() ? element().kind() : Kind::kVoid};
  }

  // What sort of type it is. Bool is not a number.
  constexpr bool is_integer() const { return IsInteger(TypeOf(kind())) && kind_ != Kind::kBoolean; }
  constexpr bool is_unsigned() const { return is_unsigned_ && !is_array(); }
  constexpr bool is_float() const { return IsFloat(TypeOf(kind())); }
  constexpr bool is_number() const { return is_integer() || is_float(); }
  constexpr bool is_reference() const { return kind() == Kind::kRef; }
  constexpr bool is_array() const { return rank_ > 0; }
  constexpr bool is_const_array() const { return (const_levels_ & 1) != 0; }
  // Whether it has values. Void has none, and neither has an array of it.
  constexpr bool has_values() const { return kind_ != Kind::kVoid; }

  // Null unless the type is a record.
  constexpr const Record* record() const { return is_array() ? nullptr : record_; }
  // Void unless the type is an array.
  constexpr ValueType element() const {
    if (!is_array()) return {};
    ValueType element = *this;
    --element.rank_;
    element.const_levels_ >>= 1;
    return element;
  }

  // Whether a value of type `from` may stand for one of this type: the types are equal, or this is
  // the const form of that array.
  constexpr bool Accepts(ValueType from) const {
    return *this == from || (is_const_array() && from.is_array() && element() == from.element());
  }

  // As messages show it: "u32", "Body", "const f32[]".
  std::string ToString() const;

  friend constexpr bool operator==(ValueType, ValueType) = default;

 private:
  friend constexpr ValueType ArrayOf(ValueType element);
  friend constexpr ValueType ConstArrayOf(ValueType element);

  const Record* record_ = nullptr;  // The next three describe the innermost element.
  Kind kind_ = Kind::kVoid;
  bool is_unsigned_ = false;
  uint32_t rank_ = 0;
  uint64_t const_levels_ = 0;  // The outermost array's is the lowest bit.
};

// A reference to an array of at most 2^31 - 1 elements, or null.
constexpr ValueType ArrayOf(ValueType element) {
  ++element.rank_;
  element.const_levels_ <<= 1;
  return element;
}

// The same, but nothing can be stored through it. It is the type of a `std::span<const T>`.
constexpr ValueType ConstArrayOf(ValueType element) {
  ValueType array = ArrayOf(element);
  array.const_levels_ |= 1;
  return array;
}

// The types that are not references. Those of 8 and 16 bits only say how a value is kept: reading
// one gives an i32, and writing one takes the low bits of an i32.
inline constexpr ValueType kVoid;
inline constexpr ValueType kBool(Kind::kBoolean);
inline constexpr ValueType kI8(Kind::kI8);
inline constexpr ValueType kU8(Kind::kU8, true);
inline constexpr ValueType kI16(Kind::kI16);
inline constexpr ValueType kU16(Kind::kU16, true);
inline constexpr ValueType kI32(Kind::kI32);
inline constexpr ValueType kU32(Kind::kI32, true);
inline constexpr ValueType kI64(Kind::kI64);
inline constexpr ValueType kU64(Kind::kI64, true);
inline constexpr ValueType kF32(Kind::kF32);
inline constexpr ValueType kF64(Kind::kF64);

// A C++ type that has a ValueType.
template <typename T>
concept Scalar = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(uint64_t);

// That type: kU32 for uint32_t.
template <Scalar T>
inline constexpr ValueType kTypeOf = [] {
  constexpr bool kSigned = std::is_signed_v<T>;
  if (std::is_same_v<std::remove_cv_t<T>, bool>) return kBool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? kF32 : kF64;
  if (sizeof(T) == 1) return kSigned ? kI8 : kU8;
  if (sizeof(T) == 2) return kSigned ? kI16 : kU16;
  if (sizeof(T) == 4) return kSigned ? kI32 : kU32;
  return kSigned ? kI64 : kU64;
}();

// A field of a record. Module::DeclareField makes one.
struct Member : Field, Declaration {
  const Record* record = nullptr;  // The record that has it.
  ValueType value_type;            // What it holds.
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_TYPES_H_

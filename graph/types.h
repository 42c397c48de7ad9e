// The types of values, the kinds of storage, and a value itself.

#ifndef SUNDA_GRAPH_TYPES_H_
#define SUNDA_GRAPH_TYPES_H_

#include <bit>
#include <cstdint>
#include <string_view>

namespace sunda {

// What a node computes. kBool is a condition: it is never stored or passed.
//
// These are the scalars. VectorOf makes the other values of the enumeration: a vector has one of
// these as its element, and a vector of conditions is a mask. kI8 and kI16 are only ever elements.
enum class Type : uint8_t { kVoid, kBool, kI32, kI64, kF32, kF64, kRef, kI8, kI16 };

inline constexpr int kMaxLanes = 64;

constexpr Type ElementOf(Type type) { return static_cast<Type>(static_cast<uint8_t>(type) & 15); }
constexpr int LanesOf(Type type) { return 1 << (static_cast<uint8_t>(type) >> 4); }
constexpr bool IsVector(Type type) { return LanesOf(type) > 1; }
// `lanes` is a power of two. One lane is the element itself.
constexpr Type VectorOf(Type element, int lanes) {
  if (element == Type::kVoid) return element;
  return std::bit_cast<Type>(static_cast<uint8_t>(
      static_cast<uint8_t>(element) | std::countr_zero(static_cast<unsigned>(lanes)) << 4));
}
constexpr Type MaskOf(int lanes) { return VectorOf(Type::kBool, lanes); }

// How an element, field, parameter or result is stored. The narrow kinds widen to kI32.
enum class Kind : uint8_t { kVoid, kBoolean, kI8, kU8, kI16, kU16, kI32, kI64, kF32, kF64, kRef };

// Of scalars and elements.
constexpr bool IsNarrow(Type type) { return type == Type::kI8 || type == Type::kI16; }
constexpr bool IsInteger(Type type) {
  return type == Type::kI32 || type == Type::kI64 || IsNarrow(type);
}
constexpr bool IsFloat(Type type) { return type == Type::kF32 || type == Type::kF64; }
constexpr bool Is64Bit(Type type) { return type == Type::kI64 || type == Type::kF64; }
constexpr int BitWidth(Type type) {
  if (IsNarrow(type)) return type == Type::kI8 ? 8 : 16;
  return Is64Bit(type) ? 64 : 32;
}

constexpr Type TypeOf(Kind kind) {
  switch (kind) {
    case Kind::kVoid: return Type::kVoid;
    case Kind::kI64: return Type::kI64;
    case Kind::kF32: return Type::kF32;
    case Kind::kF64: return Type::kF64;
    case Kind::kRef: return Type::kRef;
    default: return Type::kI32;
  }
}

// The kind that holds every value of `type`, or of its element.
constexpr Kind KindOf(Type type) {
  switch (ElementOf(type)) {
    case Type::kVoid: return Kind::kVoid;
    case Type::kI8: return Kind::kI8;
    case Type::kI16: return Kind::kI16;
    case Type::kI64: return Kind::kI64;
    case Type::kF32: return Kind::kF32;
    case Type::kF64: return Kind::kF64;
    case Type::kRef: return Kind::kRef;
    default: return Kind::kI32;
  }
}

// In bytes. On a device a reference is a 32-bit offset into the launch heap.
constexpr int SizeOf(Kind kind) {
  switch (kind) {
    case Kind::kVoid: return 0;
    case Kind::kBoolean:
    case Kind::kI8:
    case Kind::kU8: return 1;
    case Kind::kI16:
    case Kind::kU16: return 2;
    case Kind::kI64:
    case Kind::kF64: return 8;
    default: return 4;
  }
}

// Such as `f32` and `f32x16`.
std::string_view NameOf(Type type);
std::string_view NameOf(Kind kind);

// A scalar or an element, in one canonical form so that equal values have equal bits: an i32 is
// sign-extended, an f32 is zero-extended, a condition is 0 or 1, and a reference is the host's
// handle, 0 for null.
struct Value {
  uint64_t bits = 0;

  static constexpr Value Bool(bool value) { return {value ? 1U : 0U}; }
  static constexpr Value I32(int32_t value) { return I64(value); }
  static constexpr Value I64(int64_t value) { return {static_cast<uint64_t>(value)}; }
  static constexpr Value F32(float value) { return {std::bit_cast<uint32_t>(value)}; }
  static constexpr Value F64(double value) { return {std::bit_cast<uint64_t>(value)}; }

  // The value that storage of `kind` holds when its bytes are the low bytes of `raw`.
  static constexpr Value Stored(Kind kind, uint64_t raw) {
    switch (kind) {
      case Kind::kBoolean:
      case Kind::kU8: return I32(static_cast<uint8_t>(raw));
      case Kind::kI8: return I32(static_cast<int8_t>(raw));
      case Kind::kI16: return I32(static_cast<int16_t>(raw));
      case Kind::kU16: return I32(static_cast<uint16_t>(raw));
      case Kind::kI32: return I32(static_cast<int32_t>(raw));
      case Kind::kF32: return {static_cast<uint32_t>(raw)};
      default: return {raw};
    }
  }

  constexpr int32_t i32() const { return static_cast<int32_t>(bits); }
  constexpr int64_t i64() const { return static_cast<int64_t>(bits); }
  constexpr float f32() const { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
  constexpr double f64() const { return std::bit_cast<double>(bits); }

  friend constexpr bool operator==(Value, Value) = default;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_TYPES_H_

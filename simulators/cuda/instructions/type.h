// PTX's fundamental types, and the C++ types that stand for them in instruction definitions.

#ifndef SUNDA_SIMULATORS_CUDA_INSTRUCTIONS_TYPE_H_
#define SUNDA_SIMULATORS_CUDA_INSTRUCTIONS_TYPE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace sunda::cuda_sim {

struct Type {
  // The value is the letter in the type's name.
  enum Kind : char { kPredicate = 'p', kBits = 'b', kUnsigned = 'u', kSigned = 's', kFloat = 'f' };

  Kind kind = kBits;
  uint32_t bytes = 0;

  // Names include their dot: ".u32".
  static std::optional<Type> Named(std::string_view name);
  std::string name() const;

  // Whether a register of type `held` may be an operand of this type. Only ld, st and cvt take
  // registers that are wider.
  bool Accepts(Type held, bool may_be_wider) const;
};

// Untyped bits: unsigned in arithmetic, but distinct types.
enum B8 : uint8_t {};
enum B16 : uint16_t {};
enum B32 : uint32_t {};
enum B64 : uint64_t {};

template <typename T>
constexpr Type TypeOf() {
  if constexpr (std::is_same_v<T, bool>) return {Type::kPredicate, 0};
  if constexpr (std::is_enum_v<T>) return {Type::kBits, sizeof(T)};
  if constexpr (std::is_floating_point_v<T>) return {Type::kFloat, sizeof(T)};
  return {std::is_signed_v<T> ? Type::kSigned : Type::kUnsigned, sizeof(T)};
}

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_INSTRUCTIONS_TYPE_H_

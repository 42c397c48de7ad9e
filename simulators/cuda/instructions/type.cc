#include "simulators/cuda/instructions/type.h"

namespace sunda::cuda_sim {

std::optional<Type> Type::Named(std::string_view name) {
  if (name == ".pred") return TypeOf<bool>();
  for (const Kind kind : {kBits, kUnsigned, kSigned, kFloat}) {
    for (uint32_t bytes = kind == kFloat ? 4 : 1; bytes <= 8; bytes *= 2) {
      if (const Type type{kind, bytes}; type.name() == name) return type;
    }
  }
  return std::nullopt;
}

std::string Type::name() const {
  return kind == kPredicate ? ".pred" : std::string{'.', kind} + std::to_string(8 * bytes);
}

bool Type::Accepts(Type held, bool may_be_wider) const {
  if (kind == kPredicate || held.kind == kPredicate) return kind == held.kind;
  if (kind == kFloat && held.kind == kFloat) return bytes == held.bytes;
  const bool fits = may_be_wider ? held.bytes >= bytes : held.bytes == bytes;
  return fits && (kind == kBits || held.kind == kBits || (kind != kFloat && held.kind != kFloat));
}

}  // namespace sunda::cuda_sim

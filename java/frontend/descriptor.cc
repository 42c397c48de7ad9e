#include "java/frontend/descriptor.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/status.h"
#include "java/frontend/constant_pool.h"

namespace sunda::jvm {
namespace {

struct Primitive {
  char letter;
  Kind kind;
  std::string_view name;
};

constexpr Primitive kPrimitives[] = {
    {'I', Kind::kI32, "int"},   {'F', Kind::kF32, "float"},       {'D', Kind::kF64, "double"},
    {'J', Kind::kI64, "long"},  {'Z', Kind::kBoolean, "boolean"}, {'B', Kind::kI8, "byte"},
    {'S', Kind::kI16, "short"}, {'C', Kind::kU16, "char"},        {'V', Kind::kVoid, "void"},
};

const Primitive* PrimitiveAt(std::string_view descriptor) {
  for (const Primitive& primitive : kPrimitives) {
    if (descriptor.starts_with(primitive.letter)) return &primitive;
  }
  return nullptr;
}

Kind KindAt(std::string_view descriptor) {
  const Primitive* primitive = PrimitiveAt(descriptor);
  return primitive == nullptr ? Kind::kRef : primitive->kind;
}

// Removes the field descriptor that `text` starts with. The result is empty if there is none.
std::string_view TakeFieldDescriptor(std::string_view& text) {
  size_t last = text.find_first_not_of('[');
  if (last == std::string_view::npos) return {};
  if (text[last] == 'L') {
    const size_t name = last + 1;
    last = text.find(';');
    if (last == std::string_view::npos || last <= name) return {};
  } else if (text[last] == 'V' || PrimitiveAt(text.substr(last)) == nullptr) {
    return {};
  }
  const std::string_view descriptor = text.substr(0, last + 1);
  text.remove_prefix(descriptor.size());
  return descriptor;
}

}  // namespace

absl::StatusOr<MethodDescriptor> ParseMethodDescriptor(std::string_view descriptor) {
  const auto malformed = [&] {
    return absl::InvalidArgumentError("malformed method descriptor \"" + ToUtf8(descriptor) + '"');
  };
  if (!descriptor.starts_with('(')) return malformed();
  MethodDescriptor parsed;
  std::string_view rest = descriptor.substr(1);
  while (!rest.starts_with(')')) {
    if (parsed.parameters.emplace_back(TakeFieldDescriptor(rest)).empty()) return malformed();
  }
  rest.remove_prefix(1);
  parsed.result = rest;
  if (rest != "V" && (TakeFieldDescriptor(rest).empty() || !rest.empty())) return malformed();
  return parsed;
}

Declared DeclaredOf(std::string_view descriptor) {
  if (descriptor.starts_with('[')) return {Kind::kRef, KindAt(descriptor.substr(1))};
  return {KindAt(descriptor)};
}

absl::Status SetSignature(std::string_view descriptor, bool has_receiver, Method& method) {
  SUNDA_ASSIGN_OR_RETURN(const MethodDescriptor parsed, ParseMethodDescriptor(descriptor));
  method.parameters.clear();
  method.parameters.reserve(parsed.parameters.size() + 1);
  if (has_receiver) method.parameters.push_back({Kind::kRef});
  for (const std::string_view parameter : parsed.parameters) {
    method.parameters.push_back(DeclaredOf(parameter));
  }
  method.result = DeclaredOf(parsed.result);
  return absl::OkStatus();
}

std::string SourceNameOf(std::string_view descriptor) {
  const size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  descriptor.remove_prefix(dimensions);
  std::string name;
  if (const Primitive* primitive = PrimitiveAt(descriptor)) {
    name = primitive->name;
  } else if (!descriptor.empty()) {
    name = descriptor.substr(1, descriptor.size() - 2);
    std::ranges::replace(name, '/', '.');
  }
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

}  // namespace sunda::jvm

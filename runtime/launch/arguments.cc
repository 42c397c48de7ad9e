#include "runtime/launch/arguments.h"

#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace sunda {
namespace {

constexpr int kMaxDimensions = std::tuple_size_v<Extent>;
constexpr const char* kIndexNames[kMaxDimensions] = {"x", "y", "z"};

// Out of line, to keep the checks themselves small.
template <typename... Parts>
[[gnu::cold, gnu::noinline]] absl::Status Invalid(const Method& method, const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(method.name, ": ", parts...));
}

std::string Spell(Kind kind) { return std::string(NameOf(kind)); }

bool IsCanonical(Kind kind, Value value) {
  return kind == Kind::kBoolean ? value.bits <= 1 : Value::Stored(kind, value.bits) == value;
}

}  // namespace

absl::Status CheckArguments(const Method& method, int dimensions, std::span<const Value> arguments,
                            Host& host) {
  const size_t expected = method.parameters.size() - dimensions;
  if (arguments.size() != expected) {
    return Invalid(method, "takes ", expected, expected == 1 ? " argument" : " arguments",
                   dimensions > 0 ? " besides the indices" : "", ", not ", arguments.size());
  }
  for (size_t index = 0; index < expected; ++index) {
    const auto [kind, element] = method.parameters[index];
    const Value value = arguments[index];
    if (!IsCanonical(kind, value)) {
      return Invalid(method, "argument ", index + 1, " is not a value of kind ", Spell(kind),
                     ": its bits are 0x", absl::Hex(value.bits));
    }
    if (element != Kind::kVoid && value.bits != 0 && !host.IsArrayOf(value, element)) {
      const Kind actual = host.ElementKind(value);
      return Invalid(method, "argument ", index + 1, " must be an array of ", Spell(element),
                     actual == Kind::kVoid ? "" : ", not of " + Spell(actual));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> CountItems(const Method& method, int dimensions, const Extent& extent) {
  int64_t items = 1;
  for (int d = 0; d < kMaxDimensions; ++d) {
    const char* name = kIndexNames[d];
    if (extent[d] < 0) return Invalid(method, "the range of ", name, " is negative: ", extent[d]);
    if (d >= dimensions && extent[d] != 1) {
      return Invalid(method, "has no index ", name, ", so its range must be 1, not ", extent[d]);
    }
    if (__builtin_mul_overflow(items, extent[d], &items)) {
      return Invalid(method, "a launch has at most 2^63 - 1 items");
    }
  }
  return static_cast<uint64_t>(items);
}

}  // namespace sunda

#include "graph/text/words.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/float_mode.h"

namespace sunda::text {
namespace {

// Followed by all the bits of a NaN other than the usual one.
constexpr std::string_view kNanBits = "nan0x";

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <typename Number, typename Format>
std::optional<Number> ParseAll(std::string_view text, Format format) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number, format);
  if (error != std::errc{} || stop != text.end() || text.starts_with('-')) return std::nullopt;
  return number;
}

// A hexadecimal literal may fill the sign bit.
std::optional<Value> ParseInteger(std::string_view word, Type type) {
  const bool negative = Consume(word, "-");
  const bool hexadecimal = Consume(word, "0x");
  const std::optional<uint64_t> magnitude = ParseAll<uint64_t>(word, hexadecimal ? 16 : 10);
  const uint64_t sign = uint64_t{1} << (BitWidth(type) - 1);
  const uint64_t most = negative ? sign : hexadecimal ? sign - 1 + sign : sign - 1;
  if (!magnitude || *magnitude > most) return std::nullopt;
  return Value::Stored(KindOf(type), negative ? -*magnitude : *magnitude);
}

template <typename Float>
std::optional<Value> ParseFloat(std::string_view word, Value (*make)(Float),
                                Float (Value::*get)() const) {
  const StandardFloatMode mode;
  if (Consume(word, kNanBits)) {
    const Value value{ParseAll<uint64_t>(word, 16).value_or(0)};
    if (!std::isnan((value.*get)()) || make((value.*get)()) != value) return std::nullopt;
    return value;
  }
  const bool negative = Consume(word, "-");
  const auto format = Consume(word, "0x") ? std::chars_format::hex : std::chars_format::general;
  const std::optional<Float> magnitude = ParseAll<Float>(word, format);
  if (!magnitude) return std::nullopt;
  return make(negative ? -*magnitude : *magnitude);
}

template <typename Float>
std::string PrintFloat(Float number, Value value, Value (*make)(Float)) {
  const StandardFloatMode mode;
  if (std::isnan(number) && value != make(std::numeric_limits<Float>::quiet_NaN())) {
    return absl::StrFormat("%s%x", kNanBits, value.bits);
  }
  char buffer[32];
  const std::string word(buffer, std::to_chars(buffer, std::end(buffer), number).ptr);
  return TypeOfLiteral(word) == Type::kF64 ? word : word + ".0";
}

template <typename Enum>
std::optional<Enum> Named(std::string_view name, Enum last) {
  for (int i = 1; i <= static_cast<int>(last); ++i) {
    if (NameOf(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace

bool IsWordCharacter(char c) {
  return c != ' ' && !absl::ascii_iscntrl(c) &&
         std::string_view(",():=;{}[]\"").find(c) == std::string_view::npos;
}

std::string Spell(std::string_view name) {
  if (!name.empty() && std::ranges::all_of(name, IsWordCharacter) && !TypeOfLiteral(name) &&
      name.find(kNoBreakSpace) == std::string_view::npos) {
    return std::string(name);
  }
  return '"' + absl::Utf8SafeCEscape({name.data(), name.size()}) + '"';
}

std::optional<Kind> KindNamed(std::string_view name) { return Named<Kind>(name, Kind::kRef); }

std::optional<Type> TypeNamed(std::string_view name) {
  const size_t times = name.find('x');
  if (times == std::string_view::npos) return Named<Type>(name, Type::kRef);
  const std::optional<Type> element = Named<Type>(name.substr(0, times), Type::kI16);
  for (int lanes = 2; element && lanes <= kMaxLanes; lanes *= 2) {
    if (NameOf(VectorOf(*element, lanes)) == name) return VectorOf(*element, lanes);
  }
  return std::nullopt;
}

std::optional<Type> TypeOfLiteral(std::string_view word) {
  if (word == "true" || word == "false") return Type::kBool;
  if (word == "null") return Type::kRef;
  const bool negative = Consume(word, "-");
  if (word == "inf" || word == "nan" || word.starts_with(kNanBits)) return Type::kF64;
  if (!negative && (word.empty() || !absl::ascii_isdigit(word[0]))) return std::nullopt;
  const char* const marks = word.starts_with("0x") ? ".pP" : ".eE";
  return word.find_first_of(marks) == std::string_view::npos ? Type::kI32 : Type::kF64;
}

std::optional<Value> ParseLiteral(std::string_view word, Type type) {
  type = ElementOf(type);
  if (IsInteger(type)) return ParseInteger(word, type);
  if (type == Type::kF32) return ParseFloat(word, Value::F32, &Value::f32);
  if (type == Type::kF64) return ParseFloat(word, Value::F64, &Value::f64);
  if (TypeOfLiteral(word) != type) return std::nullopt;
  return Value::Bool(word == "true");
}

std::string PrintLiteral(Value value, Type type) {
  switch (ElementOf(type)) {
    case Type::kBool: return value.bits != 0 ? "true" : "false";
    case Type::kRef: return "null";
    case Type::kF32: return PrintFloat(value.f32(), value, Value::F32);
    case Type::kF64: return PrintFloat(value.f64(), value, Value::F64);
    default: return std::to_string(value.i64());
  }
}

absl::Status ErrorAt(std::string_view file, int line, std::string_view message) {
  return absl::InvalidArgumentError(absl::StrFormat("%s:%d: %s", file, line, message));
}

}  // namespace sunda::text

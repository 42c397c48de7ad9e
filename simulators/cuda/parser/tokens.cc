#include "simulators/cuda/parser/tokens.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "simulators/cuda/machine/text.h"

namespace sunda::cuda_sim {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// ptxas lets opcodes be names, but not these.
constexpr auto kReservedNames = std::to_array<std::string_view>(
    {"_", "$", "%", "A7", "WARP_SZ", "function_name", "inlined_at"});

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsNameStart(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}
bool IsWordPart(char c) { return IsNameStart(c) || IsDigit(c) || c == '.'; }

// Parses all of `text`, or nothing.
template <typename T, typename... Base>
std::optional<T> Parse(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

// Whether `text` starts with a zero and then one of `letters`.
bool HasPrefix(std::string_view text, std::string_view letters) {
  return text.size() > 2 && text[0] == '0' && letters.find(text[1]) != kNowhere;
}

std::optional<uint64_t> ParseInteger(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  if (HasPrefix(text, "xX")) return Parse<uint64_t>(text.substr(2), 16);
  if (HasPrefix(text, "bB")) return Parse<uint64_t>(text.substr(2), 2);
  return Parse<uint64_t>(text, text.starts_with('0') ? 8 : 10);
}

// 0f and 0d give the exact bits of a float and a double.
std::optional<uint64_t> ParseFloat(std::string_view text, Type type) {
  if (type.bytes < 4) return std::nullopt;
  if (HasPrefix(text, type.bytes == 4 ? "fF" : "dD") && text.size() == 2 + 2 * type.bytes) {
    return Parse<uint64_t>(text.substr(2), 16);
  }
  const std::optional<double> value = Parse<double>(text);
  if (!value || type.kind != Type::kFloat || text.find('.') == kNowhere) return std::nullopt;
  return type.bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(*value))
                         : std::bit_cast<uint64_t>(*value);
}

}  // namespace

Tokens::Tokens(std::string_view text) : rest_(text) {
  // ptxas refuses these even in comments and strings.
  const auto* foreign = std::ranges::find_if(text, [](char c) { return (c & 0x80) != 0; });
  if (foreign != text.end()) {
    FailAt(1 + std::count(text.begin(), foreign, '\n'), "non-ASCII character");
  }
  Advance();
}

void Tokens::Skip(size_t count) {
  const std::string_view skipped = rest_.substr(0, count);
  next_line_ += std::ranges::count(skipped, '\n');
  rest_.remove_prefix(skipped.size());
}

void Tokens::SkipBlanksAndComments() {
  while (true) {
    Skip(rest_.find_first_not_of(" \t\r\n"));
    if (rest_.starts_with("//")) {
      Skip(rest_.find('\n'));
    } else if (!rest_.starts_with("/*")) {
      return;
    } else if (const size_t end = rest_.find("*/", 2); end != kNowhere) {
      Skip(end + 2);
    } else {
      FailAt(next_line_, "unterminated comment");
    }
  }
}

size_t Tokens::TokenLength() {
  if (rest_.empty()) return 0;
  if (rest_[0] == '"') {
    const size_t end = rest_.find_first_of("\"\n", 1);
    if (end != kNowhere && rest_[end] == '"') return end + 1;
    FailAt(next_line_, "unterminated string");
    return 0;
  }
  return std::max<size_t>(1, std::ranges::find_if_not(rest_, IsWordPart) - rest_.begin());
}

void Tokens::Advance() {
  SkipBlanksAndComments();
  const size_t length = TokenLength();
  next_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

bool Tokens::AtName() const { return !AtEnd() && IsNameStart(next_[0]); }

std::string_view Tokens::Take() {
  const std::string_view token = next_;
  taken_line_ = next_line_;
  Advance();
  return token;
}

bool Tokens::TakeIf(std::string_view token) {
  if (next_ != token) return false;
  Take();
  return true;
}

void Tokens::Expect(std::string_view token) {
  if (!TakeIf(token)) FailExpecting(Concat("'", token, "'"));
}

std::string_view Tokens::TakeName() {
  const bool is_reserved = std::ranges::find(kReservedNames, next_) != kReservedNames.end();
  if (!AtName() || is_reserved || next_.find_first_of(".%", 1) != kNowhere) FailExpecting("a name");
  return Take();
}

std::string_view Tokens::TakeString() {
  if (!AtString()) FailExpecting("a string");
  return Take();
}

Type Tokens::TakeType() {
  const std::optional<Type> type = Type::Named(next_);
  if (!type) FailExpecting("a type");
  Take();
  return type.value_or(TypeOf<B8>());
}

uint32_t Tokens::TakeCount() {
  const std::optional<uint64_t> count = ParseInteger(next_);
  if (!count || *count > INT32_MAX) FailExpecting("a count");
  Take();
  return error_.result == CUDA_SUCCESS ? count.value_or(0) : 0;
}

uint64_t Tokens::TakeLiteral(Type type) {
  const bool negative = TakeIf("-");
  if (const auto integer = ParseInteger(next_); integer && type.kind != Type::kFloat) {
    Take();
    if (type.kind == Type::kPredicate) return *integer != 0 ? 1 : 0;
    return negative ? 0 - *integer : *integer;
  }
  const bool is_negatable = !HasPrefix(next_, "fF");
  const auto bits = ParseFloat(next_, type);
  if (bits && (type.kind == Type::kFloat || type.kind == Type::kBits) &&
      (is_negatable || !negative)) {
    Take();
    return negative ? *bits ^ uint64_t { 1 } << (8 * type.bytes - 1) : *bits;
  }
  FailExpecting(Concat("a ", type.name(), " value"));
  return 0;
}

void Tokens::FailAt(uint32_t line, std::string_view message, CUresult result) {
  if (error_.result == CUDA_SUCCESS) error_ = {result, Concat("PTX line ", line, ": ", message)};
  rest_ = next_ = {};
}

void Tokens::FailExpecting(std::string_view wanted) {
  FailAt(next_line_,
         Concat("expected ", wanted, ", found ", AtEnd() ? "the end" : Concat("'", next_, "'")));
}

}  // namespace sunda::cuda_sim

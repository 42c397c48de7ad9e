#include "examples/array_language/tokens.h"

#include <algorithm>
#include <utility>

namespace array_language {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kPairs[] = {"..", "->", "==", "!=", "<=", ">=", "&&", "||"};

bool IsDigit(char c) { return '0' <= c && c <= '9'; }
// Any byte past ASCII counts, so that a name may be in any script.
bool IsLetter(char c) {
  return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

size_t TokenLength(std::string_view text) {
  const auto at = [&](size_t i) { return i < text.size() ? text[i] : ' '; };
  size_t end = 0;
  while (IsLetter(at(end)) || IsDigit(at(end)) ||
         (IsDigit(at(0)) && at(end) == '.' && IsDigit(at(end + 1)))) {
    ++end;
  }
  if (end > 0 || text.empty()) return end;
  return std::ranges::count(kPairs, text.substr(0, 2)) > 0 ? 2 : 1;
}

}  // namespace

Tokens::Tokens(std::string_view source) : rest_(source) {
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  Take();
}

bool Tokens::next_is_name() const { return !next_.empty() && IsLetter(next_[0]); }
bool Tokens::next_is_number() const { return !next_.empty() && IsDigit(next_[0]); }

std::string_view Tokens::Take() {
  if (!next_.empty()) line_ = next_line_;
  for (bool in_comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
    const char c = rest_[0];
    in_comment = c == '#' || (in_comment && c != '\n');
    if (c == '\n') ++next_line_;
    if (!in_comment && c != ' ' && c != '\t' && c != '\r' && c != '\n') break;
  }
  const std::string_view token = rest_.substr(0, TokenLength(rest_));
  rest_.remove_prefix(token.size());
  return std::exchange(next_, token);
}

}  // namespace array_language

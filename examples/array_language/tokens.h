// Cuts a program into words, numbers and symbols. `#` starts a comment.

#ifndef SUNDA_EXAMPLES_ARRAY_LANGUAGE_TOKENS_H_
#define SUNDA_EXAMPLES_ARRAY_LANGUAGE_TOKENS_H_

#include <string_view>

namespace array_language {

class Tokens {
 public:
  explicit Tokens(std::string_view source);

  // The next token, which is empty at the end.
  std::string_view next() const { return next_; }
  bool next_is_name() const;
  bool next_is_number() const;
  // The line of the token that was taken last.
  int line() const { return line_; }

  std::string_view Take();
  void SkipToEnd() { rest_ = next_ = {}; }

 private:
  std::string_view rest_;
  std::string_view next_;
  int line_ = 1;
  int next_line_ = 1;
};

}  // namespace array_language

#endif  // SUNDA_EXAMPLES_ARRAY_LANGUAGE_TOKENS_H_

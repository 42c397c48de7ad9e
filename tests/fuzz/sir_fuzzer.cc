// Any text is either refused, with its file and line, or is a program that prints as text which
// reads back the same. Its first function then compiles, with the verifier after each phase, or is
// refused.

#include <algorithm>
#include <charconv>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/compiler.h"
#include "graph/text.h"
#include "graph/text/words.h"
#include "tests/fuzz/fuzzing.h"

namespace sunda {
namespace {

using Random = std::minstd_rand;

constexpr std::string_view kFile = "input.sir";

bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

void CheckError(const absl::Status& error, std::string_view text) {
  const std::string message(error.message());
  int line = 0;
  if (message.starts_with(std::string(kFile) + ':')) {
    std::from_chars(message.data() + kFile.size() + 1, message.data() + message.size(), line);
  }
  Require(absl::IsInvalidArgument(error) && line >= 1 &&
              line <= 1 + std::ranges::count_if(text, IsLineBreak),
          "an error names the file and one of its lines", error.ToString());
}

// `print` makes text of a program.
template <typename Print>
void CheckRoundTrip(const std::string& printed, Print print) {
  const auto again = TextProgram::Parse(printed, kFile);
  Require(again.ok(), "what is printed can be read", printed + again.status().ToString());
  const std::string reprinted = print(**again);
  Require(reprinted == printed, "what is printed reads back the same", printed + reprinted);
}

void CheckPrinting(TextProgram& program, const Method& first) {
  if (program.Body(first).ok()) {
    const auto print = [](TextProgram& any) { return PrintText(any, any.functions()); };
    CheckRoundTrip(print(program), print);
  } else {
    CheckRoundTrip(PrintText(*program.GraphOf(first)),
                   [](TextProgram& any) { return PrintText(*any.GraphOf(*any.functions()[0])); });
  }
}

// `choice` picks the target, and whether it is a launch.
void CheckCompiling(TextProgram& program, const Method& method, size_t choice) {
  const bool launches = choice % 2 == 0 && CheckDimensions(method, 1).ok();
  const absl::Status status = Compile(program, method, {static_cast<Architecture>(choice % 3)},
                                      {.dimensions = launches ? 1 : 0, .verify = true})
                                  .status();
  Require(status.ok() || absl::IsUnimplemented(status) || absl::IsResourceExhausted(status),
          "a valid function is compiled or refused", status.ToString());
}

// One function of a long file, with what it needs: short inputs run many times as fast.
std::string Excerpt(const std::string& text, Random& random) {
  const auto program = TextProgram::Parse(text, kFile);
  if (!program.ok() || (*program)->functions().empty()) return text;
  const std::vector<const Method*> functions = (*program)->functions();
  const Method& method = *functions[random() % functions.size()];
  const StructuredGraph* graph = (*program)->GraphOf(method);
  const bool is_compiled = graph != nullptr && !(*program)->Body(method).ok();
  return is_compiled ? PrintText(*graph) : PrintText(**program, method);
}

std::vector<std::string_view> WordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const start = std::find_if(next, text.end(), text::IsWordCharacter);
    next = std::find_if_not(start, text.end(), text::IsWordCharacter);
    if (start != next) words.emplace_back(start, next);
  }
  return words;
}

// An op for an op. Any other word gives way to one of the text that starts alike, as do `v1` and
// `v2`, or to any word at all.
std::string ReplaceWord(std::string text, Random& random) {
  std::vector<std::string_view> words = WordsOf(text);
  if (words.empty()) return text;
  const std::string_view word = words[random() % words.size()];
  if (std::ranges::count(kOpTable, word, &OpInfo::name) != 0) {
    words.clear();
    for (const OpInfo& op : kOpTable) words.push_back(op.name);
  } else if (random() % 2 == 0) {
    std::erase_if(words, [&](std::string_view other) { return other[0] != word[0]; });
  } else if (random() % 2 == 0) {
    words = {"null", "0", "-1", "true", "2147483647", "-2147483648", "nan", "p0", "p1"};
  }
  return text.replace(word.data() - text.data(), word.size(),
                      std::string(words[random() % words.size()]));
}

// Removes, repeats or moves one.
std::string ChangeLine(const std::string& text, Random& random) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  const auto any_line = [&] { return lines.begin() + static_cast<int>(random() % lines.size()); };
  const std::string line = *any_line();
  if (random() % 2 == 0) {
    std::iter_swap(any_line(), any_line());
  } else if (random() % 2 == 0) {
    lines.erase(any_line());
  } else {
    lines.insert(any_line(), line);
  }
  return absl::StrJoin(lines, "\n");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto program = TextProgram::Parse(text, kFile);
  if (!program.ok()) {
    CheckError(program.status(), text);
    return 0;
  }
  for (const Method* method : (*program)->functions()) {
    if ((*program)->GraphOf(*method) == nullptr) continue;
    CheckPrinting(**program, *method);
    if ((*program)->Body(*method).ok()) CheckCompiling(**program, *method, size);
    break;
  }
  return 0;
}

// Changes to single bytes seldom get past the parser, so most are made to words and lines.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  constexpr size_t kLongText = 1500;
  Random random(seed);
  std::string text(data, data + size);
  if (size > kLongText) {
    text = Excerpt(text, random);
  } else if (random() % 4 == 0) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  if (size <= kLongText || text.size() > kLongText) {
    text = random() % 4 == 0 ? ChangeLine(text, random) : ReplaceWord(text, random);
  }
  return text.copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace sunda

#include "dump/settings.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "compiler/listing.h"

namespace sunda::dump {

std::string PrintSettings(Settings settings) {
  return absl::StrFormat("; --target %s --dims %d\n", NameOf(settings.target), settings.dimensions);
}

Settings FindSettings(const std::string& text) {
  const size_t start = text.find("; --target ");
  if (start == std::string::npos) return {};
  const std::vector<std::string> words =
      absl::StrSplit(text.substr(start, text.find('\n', start) - start), absl::ByAnyChar(" \t\r"),
                     absl::SkipEmpty());
  Settings settings;
  if (words.size() != 5 || words[3] != "--dims" ||
      !absl::SimpleAtoi(words[4], &settings.dimensions)) {
    return {};
  }
  settings.target = TargetNamed(words[2]).value_or(settings.target);
  return settings;
}

}  // namespace sunda::dump

#include "graph/evaluate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "graph/tests/support.h"
#include "graph/text/words.h"

namespace sunda {
namespace {

TEST(Evaluate, GivesWhatEachOpIsDefinedToGive) {
  const std::vector<std::string> lines =
      absl::StrSplit(ReadData("graph/tests/evaluate_cases.txt"), '\n', absl::SkipEmpty());
  std::set<Op> covered;
  for (const std::string& line : lines) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    const auto op =
        static_cast<Op>(std::ranges::find(kOpTable, words[0], &OpInfo::name) - kOpTable);
    const Type operand = text::TypeNamed(words[1]).value();
    const Type type = text::TypeNamed(words[words.size() - 2]).value();
    Value in[3];
    for (size_t i = 2; words[i] != "="; ++i) {
      in[i - 2] = text::ParseLiteral(words[i], operand).value();
    }
    const Value actual = Evaluate(op, type, operand, in[0], in[1], in[2]);
    EXPECT_TRUE(SameValue(type, actual, text::ParseLiteral(words.back(), type).value()))
        << line << " gave " << Show(type, actual);
    covered.insert(op);
  }
  for (const Overload& overload : OverloadsWith(kArithmetic)) {
    EXPECT_TRUE(covered.contains(overload.op)) << InfoOf(overload.op).name;
  }
}

}  // namespace
}  // namespace sunda

#include "tests/sir/invocation.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "graph/text/words.h"

namespace sunda {
namespace {

absl::StatusOr<Value> ValueOf(const std::string& word, Kind kind) {
  const std::optional<Value> value = text::ParseLiteral(word, TypeOf(kind));
  if (value && Value::Stored(kind, value->bits) == value) return *value;
  return absl::InvalidArgumentError("`" + word + "` is no " + std::string(NameOf(kind)));
}

}  // namespace

Words::Words(std::string_view line) {
  std::string spaced(line);
  for (const std::string mark : {"(", ")", "[", "]", "<", ">", "*", ".."}) {
    absl::StrReplaceAll({{mark, " " + mark + " "}}, &spaced);
  }
  words_ = absl::StrSplit(spaced, absl::ByAnyChar(" ,:"), absl::SkipEmpty());
}

bool Words::Accept(std::string_view word) {
  if (empty() || words_[next_] != word) return false;
  ++next_;
  return true;
}

absl::StatusOr<Value> Words::TakeValue(Kind kind) { return ValueOf(Take(), kind); }

absl::StatusOr<Elements> Words::TakeElements(Kind kind) {
  if (!Accept("[")) return absl::InvalidArgumentError("expected an array");
  Elements elements;
  while (!Accept("]")) {
    const std::string first = Take();
    if (Accept("..")) {
      SUNDA_ASSIGN_OR_RETURN(const Value begin, ValueOf(first, Kind::kI32));
      SUNDA_ASSIGN_OR_RETURN(const Value end, TakeValue(Kind::kI32));
      for (int i = begin.i32(); i < end.i32(); ++i) {
        SUNDA_ASSIGN_OR_RETURN(elements.emplace_back(), ValueOf(std::to_string(i), kind));
      }
      continue;
    }
    SUNDA_ASSIGN_OR_RETURN(const Value value, ValueOf(first, kind));
    SUNDA_ASSIGN_OR_RETURN(const Value count, ValueOf(Accept("*") ? Take() : "1", Kind::kI32));
    elements.insert(elements.end(), count.bits, value);
  }
  return elements;
}

std::optional<size_t> Words::AcceptArgumentNumber() {
  size_t number = 0;
  if (empty() || words_[next_][0] != '$' || !absl::SimpleAtoi(&words_[next_][1], &number)) {
    return {};
  }
  ++next_;
  return number;
}

absl::StatusOr<Invocation> Words::TakeInvocation(const TextProgram& program) {
  Invocation invocation;
  SUNDA_ASSIGN_OR_RETURN(invocation.method, program.Find(Take()));
  if (Accept("<")) {
    while (!Accept(">") && invocation.dimensions < 3) {
      SUNDA_ASSIGN_OR_RETURN(const Value size, TakeValue(Kind::kI32));
      invocation.extent[invocation.dimensions++] = size.i32();
    }
  }
  if (!Accept("(")) return absl::InvalidArgumentError("expected arguments");
  const std::vector<Declared>& parameters = invocation.method->parameters;
  for (size_t i = 0; i + invocation.dimensions < parameters.size(); ++i) {
    Argument& argument =
        invocation.arguments.emplace_back(Argument{.same_as = AcceptArgumentNumber()});
    if (argument.same_as >= i) return absl::InvalidArgumentError("`$` needs an earlier argument");
    if (argument.same_as || Accept("null")) continue;
    if (parameters[i].element != Kind::kVoid) {
      SUNDA_ASSIGN_OR_RETURN(argument.elements, TakeElements(parameters[i].element));
    } else {
      SUNDA_ASSIGN_OR_RETURN(argument.scalar, TakeValue(parameters[i].kind));
    }
  }
  if (!Accept(")")) return absl::InvalidArgumentError("too many arguments");
  return invocation;
}

std::string ToString(const Elements& elements, Kind kind) {
  const auto print = [&](std::string* out, Value value) {
    *out += text::PrintLiteral(value, TypeOf(kind));
  };
  return "[" + absl::StrJoin(elements, " ", print) + "]";
}

std::string ToString(const Invocation& invocation) {
  std::vector<std::string> arguments;
  for (const Argument& argument : invocation.arguments) {
    const Declared type = invocation.method->parameters[arguments.size()];
    arguments.push_back(argument.same_as ? "$" + std::to_string(*argument.same_as)
                        : argument.elements
                            ? ToString(*argument.elements, type.element)
                            : text::PrintLiteral(argument.scalar, TypeOf(type.kind)));
  }
  const auto* const sizes = invocation.extent.data();
  const std::string range = absl::StrJoin(sizes, sizes + invocation.dimensions, ", ");
  return invocation.method->name + (range.empty() ? "" : "<" + range + ">") + "(" +
         absl::StrJoin(arguments, ", ") + ")";
}

}  // namespace sunda

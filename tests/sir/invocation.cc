#include "tests/sir/invocation.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "graph/text/words.h"

namespace sunda::sir {
namespace {

absl::StatusOr<Value> ValueOf(const std::string& word, Kind kind) {
  const std::optional<Value> value = text::ParseLiteral(word, TypeOf(kind));
  if (value && Value::Stored(kind, value->bits) == value) return *value;
  return absl::InvalidArgumentError("`" + word + "` is no " + std::string(NameOf(kind)));
}

std::string SpellAlias(const Argument& argument) {
  return "$" + std::to_string(*argument.same_as) +
         (argument.skipped == 0 ? "" : "+" + std::to_string(argument.skipped));
}

std::string SpellArguments(const Method& method, const std::vector<Argument>& arguments) {
  std::vector<std::string> words;
  for (const Argument& argument : arguments) {
    const Declared type = method.parameters[words.size()];
    words.push_back(argument.same_as ? SpellAlias(argument)
                    : argument.maker != nullptr
                        ? argument.maker->name + SpellArguments(*argument.maker, argument.inputs)
                    : argument.elements ? ToString(*argument.elements, type.element)
                                        : text::PrintLiteral(argument.scalar, TypeOf(type.kind)));
  }
  return "(" + absl::StrJoin(words, ", ") + ")";
}

}  // namespace

Words::Words(std::string_view line) {
  std::string spaced(line);
  for (const std::string mark : {"(", ")", "[", "]", "<", ">", "*", ".."}) {
    absl::StrReplaceAll({{mark, " " + mark + " "}}, &spaced);
  }
  absl::StrReplaceAll({{"+", " + "}, {"e+", "e+"}, {"p+", "p+"}}, &spaced);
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
  const std::span<const Declared> parameters = invocation.method->parameters;
  if (std::cmp_less(parameters.size(), invocation.dimensions)) {
    return absl::InvalidArgumentError("too many dimensions");
  }
  SUNDA_ASSIGN_OR_RETURN(
      invocation.arguments,
      TakeArguments(program, parameters.first(parameters.size() - invocation.dimensions), {}));
  return invocation;
}

absl::StatusOr<std::vector<Argument>> Words::TakeArguments(const TextProgram& program,
                                                           std::span<const Declared> parameters,
                                                           std::optional<size_t> earlier) {
  if (!Accept("(")) return absl::InvalidArgumentError("expected arguments");
  std::vector<Argument> arguments;
  for (const auto [kind, element] : parameters) {
    const size_t known = earlier.value_or(arguments.size());
    Argument& argument = arguments.emplace_back(Argument{.same_as = AcceptArgumentNumber()});
    if (argument.same_as >= known) {
      return absl::InvalidArgumentError("`$` needs an earlier argument");
    }
    if (argument.same_as && Accept("+")) {
      SUNDA_ASSIGN_OR_RETURN(const Value skipped, TakeValue(Kind::kU16));
      argument.skipped = skipped.bits;
      if (earlier ||
          arguments[*argument.same_as].elements.value_or(Elements()).size() < skipped.bits) {
        return absl::InvalidArgumentError("`+` needs an array that is spelled out and that long");
      }
    }
    if (argument.same_as || Accept("null")) continue;
    if (next_ + 1 < words_.size() && words_[next_ + 1] == "(") {
      SUNDA_ASSIGN_OR_RETURN(argument.maker, program.Find(Take()));
      SUNDA_ASSIGN_OR_RETURN(argument.inputs,
                             TakeArguments(program, argument.maker->parameters, known));
    } else if (element != Kind::kVoid) {
      SUNDA_ASSIGN_OR_RETURN(argument.elements, TakeElements(element));
    } else {
      SUNDA_ASSIGN_OR_RETURN(argument.scalar, TakeValue(kind));
    }
  }
  if (!Accept(")")) return absl::InvalidArgumentError("too many arguments");
  return arguments;
}

absl::StatusOr<Settings> Words::TakeSettings() {
  Settings settings;
  while (!empty()) {
    const std::string name = Take();
    SUNDA_ASSIGN_OR_RETURN(const Value value, TakeValue(Kind::kI32));
    if (name == "inline_budget") {
      settings.policy.inline_budget = value.i32();
    } else if (name == "forced_exit") {
      settings.policy.forced_exit = value.i32();
    } else if (name == "made_up_profile") {
      settings.made_up_profile = value.i32();
    } else if (name == "warm_up_items") {
      settings.warm_up_items = value.i32();
    } else if (name == "max_threads") {
      settings.max_threads = value.i32();
    } else {
      return absl::InvalidArgumentError("there is no setting " + name);
    }
  }
  return settings;
}

std::string ToString(const Elements& elements, Kind kind) {
  std::vector<std::string> words;
  for (auto run = elements.begin(); run != elements.end();) {
    const auto end = std::find_if(run, elements.end(), [&](Value value) { return value != *run; });
    words.push_back(text::PrintLiteral(*run, TypeOf(kind)));
    if (end - run > 1) words.back() += "*" + std::to_string(end - run);
    run = end;
  }
  return "[" + absl::StrJoin(words, " ") + "]";
}

std::string ToString(const Invocation& invocation) {
  const auto* const sizes = invocation.extent.data();
  const std::string range = absl::StrJoin(sizes, sizes + invocation.dimensions, ", ");
  return invocation.method->name + (range.empty() ? "" : "<" + range + ">") +
         SpellArguments(*invocation.method, invocation.arguments);
}

}  // namespace sunda::sir

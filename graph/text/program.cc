#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "graph/text.h"
#include "graph/text/body.h"
#include "graph/text/syntax.h"
#include "graph/text/words.h"

namespace sunda {

absl::StatusOr<std::unique_ptr<TextProgram>> TextProgram::Parse(std::string_view text,
                                                                std::string_view file_name) {
  SUNDA_ASSIGN_OR_RETURN(text::FileSyntax file, text::ReadSyntax(text, file_name));
  auto program = std::make_unique<TextProgram>();
  program->file_name_ = file_name;
  program->classes_ = std::move(file.classes);
  program->fields_ = std::move(file.fields);
  for (const text::FunctionSyntax& function : file.functions) {
    program->methods_.emplace_back(function.method).source_file = file_name;
  }

  text::Symbols symbols;
  const auto declare = [&](Payload sort, const auto& all) {
    for (const auto& symbol : all) symbols[{sort, symbol.name}] = ToPayload(symbol);
  };
  declare(Payload::kClass, program->classes_);
  declare(Payload::kField, program->fields_);
  declare(Payload::kMethod, program->methods_);

  for (size_t i = 0; i < file.functions.size(); ++i) {
    const text::FunctionSyntax& function = file.functions[i];
    if (function.blocks.empty()) continue;
    const Method& method = program->methods_[i];
    Definition& definition = program->definitions_[&method];
    definition.is_compiled = function.is_compiled;
    SUNDA_ASSIGN_OR_RETURN(definition.graph, text::BuildBody(function, method, symbols));
  }
  return program;
}

absl::StatusOr<const Method*> TextProgram::Find(std::string_view name) const {
  std::string candidates;
  for (const Method& method : methods_) {
    if (method.name == name) return &method;
    candidates += "\n  " + text::Spell(method.name);
  }
  return absl::NotFoundError(absl::StrFormat("%s has no function %s; it has%s", file_name_,
                                             text::Spell(name),
                                             methods_.empty() ? " none" : ":" + candidates));
}

const StructuredGraph* TextProgram::GraphOf(const Method& method) const {
  const auto found = definitions_.find(&method);
  return found == definitions_.end() ? nullptr : &found->second.graph;
}

absl::StatusOr<const StructuredGraph*> TextProgram::Body(const Method& method) {
  const auto found = definitions_.find(&method);
  if (found == definitions_.end()) return absl::UnimplementedError("has no body");
  if (found->second.is_compiled) return absl::UnimplementedError("is already compiled");
  return &found->second.graph;
}

}  // namespace sunda

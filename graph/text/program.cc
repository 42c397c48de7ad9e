#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "graph/text.h"
#include "graph/text/body.h"
#include "graph/text/syntax.h"
#include "graph/text/words.h"

namespace sunda {
namespace {

template <typename Syntax, typename Symbol>
std::vector<const Symbol*> SymbolsOf(const std::vector<Syntax>& all, Symbol Syntax::* symbol) {
  std::vector<const Symbol*> symbols;
  symbols.reserve(all.size());
  for (const Syntax& syntax : all) symbols.push_back(&(syntax.*symbol));
  return symbols;
}

bool HasUncheckedLoad(const text::BlockSyntax& block) {
  return std::ranges::any_of(block.statements, [](const text::Statement& statement) {
    return statement.op == Op::kLoad && !statement.is_subscript;
  });
}

}  // namespace

struct TextProgram::File {
  struct Definition {
    StructuredGraph graph;
    bool is_compiled = false;
  };

  std::string name;
  text::FileSyntax syntax;
  text::Symbols symbols{name};
  absl::flat_hash_map<const Method*, Definition> definitions;
  absl::flat_hash_set<const Class*> classes;
  bool has_unchecked_loads = false;
  Class exception = {"exception"};  // Of a failed Check: an instance of no class of the file.
};

TextProgram::TextProgram(std::unique_ptr<File> file) : file_(std::move(file)) {}
TextProgram::~TextProgram() = default;

absl::StatusOr<std::unique_ptr<TextProgram>> TextProgram::Parse(std::string_view text,
                                                                std::string_view file_name) {
  auto file = std::make_unique<File>(std::string(file_name));
  SUNDA_ASSIGN_OR_RETURN(file->syntax, text::ReadSyntax(text, file_name));
  SUNDA_RETURN_IF_ERROR(file->symbols.Link(file->syntax));
  for (const text::ClassSyntax& c : file->syntax.classes) file->classes.insert(&c.type);
  for (text::FunctionSyntax& function : file->syntax.functions) {
    file->has_unchecked_loads |= std::ranges::any_of(function.blocks, HasUncheckedLoad);
    if (function.blocks.empty()) continue;
    File::Definition& definition = file->definitions[&function.method];
    definition.is_compiled = function.is_compiled;
    SUNDA_ASSIGN_OR_RETURN(definition.graph, text::BuildBody(function, file->symbols));
    function.blocks.clear();
  }
  return std::unique_ptr<TextProgram>(new TextProgram(std::move(file)));
}

std::vector<const Class*> TextProgram::classes() const {
  return SymbolsOf(file_->syntax.classes, &text::ClassSyntax::type);
}

std::vector<const Field*> TextProgram::fields() const {
  return SymbolsOf(file_->syntax.fields, &text::FieldSyntax::field);
}

std::vector<const Method*> TextProgram::functions() const {
  return SymbolsOf(file_->syntax.functions, &text::FunctionSyntax::method);
}

absl::StatusOr<const Method*> TextProgram::Find(std::string_view name) const {
  std::string candidates;
  for (const Method* method : functions()) {
    if (method->name == name) return method;
    candidates += "\n  " + text::Spell(method->name);
  }
  return absl::NotFoundError(absl::StrFormat("%s has no function %s; it has%s", file_->name,
                                             text::Spell(name),
                                             candidates.empty() ? " none" : ":" + candidates));
}

const StructuredGraph* TextProgram::GraphOf(const Method& method) const {
  const auto found = file_->definitions.find(&method);
  return found == file_->definitions.end() ? nullptr : &found->second.graph;
}

absl::StatusOr<const StructuredGraph*> TextProgram::Body(const Method& method) {
  const auto found = file_->definitions.find(&method);
  if (found == file_->definitions.end()) return absl::UnimplementedError("has no body");
  if (found->second.is_compiled) return absl::UnimplementedError("is already compiled");
  return &found->second.graph;
}

// An array that the caller made has a class of the host's, which is as good as any with its kind of
// element.
bool TextProgram::IsSubtype(const Class& type, const Class& of) {
  if (file_->classes.contains(&type)) return type.HasFieldsOf(&of);
  return &type == &of || (of.element != Kind::kVoid && of.element == type.element);
}

const Method* TextProgram::Dispatch(const Method& method, const Class& receiver) {
  const Method* target = file_->symbols.Override(method, receiver);
  return target != nullptr && GraphOf(*target) != nullptr ? target : nullptr;
}

const Class* TextProgram::ExceptionClass(Trap /*trap*/) { return &file_->exception; }

bool TextProgram::HasUncheckedLoads() { return file_->has_unchecked_loads; }

}  // namespace sunda

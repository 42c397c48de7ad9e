// A `.sir` file as it is written. No name in it has been looked up yet.

#ifndef SUNDA_GRAPH_TEXT_SYNTAX_H_
#define SUNDA_GRAPH_TEXT_SYNTAX_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/ops.h"
#include "graph/symbols.h"

namespace sunda::text {

// `name`, `1.5` or `1.5:f32`.
struct Atom {
  std::string text;
  bool is_literal = false;
  std::string suffix;
};

// An atom, or a block or function with its arguments: `loop(0, sum)`.
struct Operand : Atom {
  std::vector<Atom> arguments;
};

// `name` or `name: type`.
struct Variable {
  std::string name;
  Type type = Type::kVoid;  // kVoid if it is to be inferred.
  Kind element = Kind::kVoid;
};

struct Statement {
  int line = 0;
  std::optional<Variable> result;
  Op op = Op::kConstant;
  bool is_subscript = false;  // `x = a[i]` or `a[i] = x`: a Load or Store with its checks.
  std::vector<Operand> operands;
};

struct BlockSyntax {
  int line = 0;
  std::optional<std::string> name;
  std::vector<Variable> parameters;
  std::vector<Statement> statements;  // The last, and only the last, is a terminator.
};

struct ClassSyntax {
  int line = 0;
  Class type;
  std::optional<std::string> element_class;
  std::optional<std::string> base;
};

struct FieldSyntax {
  int line = 0;
  Field field;
  std::optional<std::string> owner;
};

struct FunctionSyntax {
  int line = 0;
  Method method;
  std::optional<std::string> owner;
  std::optional<std::string> overrides;  // Only with an owner.
  std::vector<std::string> parameter_names;
  bool is_compiled = false;
  std::vector<BlockSyntax> blocks;  // None if it is only declared.
};

// The names within each list are distinct.
struct FileSyntax {
  std::vector<ClassSyntax> classes;
  std::vector<FieldSyntax> fields;
  std::vector<FunctionSyntax> functions;
};

absl::StatusOr<FileSyntax> ReadSyntax(std::string_view text, std::string_view file_name);

}  // namespace sunda::text

#endif  // SUNDA_GRAPH_TEXT_SYNTAX_H_

// The text form of graphs, `.sir`. docs/sir.md describes it.

#ifndef SUNDA_GRAPH_TEXT_H_
#define SUNDA_GRAPH_TEXT_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "graph/symbols.h"

namespace sunda {

// A file that holds the graph's function and declares the symbols that it names. A folded graph is
// scheduled first.
std::string PrintText(const StructuredGraph& graph);

// A file that holds `methods` and every function that they name, directly or not. A method is said
// to override another if it is in the file, and a virtual call of the other can run it.
std::string PrintText(Program& program, std::span<const Method* const> methods);
inline std::string PrintText(Program& program, const Method& method) {
  return PrintText(program, {{&method}});
}

// The functions of one file. A function that is declared without a body is the host's to run.
class TextProgram final : public Program {
 public:
  // Every graph has been verified. An error is kInvalidArgument and starts "FILE:LINE: ".
  static absl::StatusOr<std::unique_ptr<TextProgram>> Parse(std::string_view text,
                                                            std::string_view file_name);
  ~TextProgram() override;

  // An error is kNotFound and lists the file's functions.
  absl::StatusOr<const Method*> Find(std::string_view name) const;
  // In the order of their declarations.
  std::vector<const Class*> classes() const;
  std::vector<const Field*> fields() const;
  std::vector<const Method*> functions() const;

  // Null if the function is only declared. Unlike Body, this gives a `compiled func` too, whose
  // frames do not say where they resume.
  const StructuredGraph* GraphOf(const Method& method) const;

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  bool IsSubtype(const Class& type, const Class& of) override;
  const Method* Dispatch(const Method& method, const Class& receiver) override;
  const Class* ExceptionClass(Trap trap) override;
  bool HasUncheckedLoads() override;

 private:
  struct File;

  explicit TextProgram(std::unique_ptr<File> file);

  std::unique_ptr<File> file_;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_TEXT_H_

// The text form of graphs, `.sir`. docs/sir.md describes it.

#ifndef SUNDA_GRAPH_TEXT_H_
#define SUNDA_GRAPH_TEXT_H_

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "graph/symbols.h"

namespace sunda {

// A file that holds the graph's function and declares the symbols that it names. A folded graph is
// scheduled first.
std::string PrintText(const StructuredGraph& graph);

// A file that holds `method` and every function that it can call.
std::string PrintText(Program& program, const Method& method);

// The functions of one file. A function that is declared without a body is the host's to run.
class TextProgram final : public Program {
 public:
  // Every graph has been verified. An error is kInvalidArgument and starts "FILE:LINE: ".
  static absl::StatusOr<std::unique_ptr<TextProgram>> Parse(std::string_view text,
                                                            std::string_view file_name);

  // An error is kNotFound and lists the file's functions.
  absl::StatusOr<const Method*> Find(std::string_view name) const;

  // Null if the function is only declared. Unlike Body, this gives a `compiled func` too.
  const StructuredGraph* GraphOf(const Method& method) const;

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;

 private:
  struct Definition {
    StructuredGraph graph;
    bool is_compiled = false;
  };

  std::string file_name_;
  std::vector<Class> classes_;
  std::vector<Field> fields_;
  std::vector<Method> methods_;
  std::unordered_map<const Method*, Definition> definitions_;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_TEXT_H_

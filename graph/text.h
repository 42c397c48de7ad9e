// The text form of graphs, `.sir`. docs/sir.md describes it.

#ifndef SUNDA_GRAPH_TEXT_H_
#define SUNDA_GRAPH_TEXT_H_

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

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

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;

 private:
  friend class TextParser;

  std::string file_name_;
  std::deque<Class> classes_;
  std::deque<Field> fields_;
  std::deque<Method> methods_;
  std::unordered_map<const Method*, StructuredGraph> bodies_;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_TEXT_H_

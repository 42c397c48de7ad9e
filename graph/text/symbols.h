// The classes, fields and functions of a file, with the names that they give one another looked up.

#ifndef SUNDA_GRAPH_TEXT_SYMBOLS_H_
#define SUNDA_GRAPH_TEXT_SYMBOLS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/text/syntax.h"

namespace sunda::text {

class Symbols {
 public:
  explicit Symbols(std::string_view file_name) : file_name_(file_name) {}

  // The symbols stay in `file`.
  absl::Status Link(FileSyntax& file);

  // The payload that stands for the symbol. An error names `line`.
  absl::StatusOr<uint64_t> Find(Payload sort, const std::string& name, int line) const;

  // What the nearest class that has a say runs for `method`, or null if none has.
  const Method* Override(const Method& method, const Class& receiver) const;

 private:
  absl::Status FindClass(const std::optional<std::string>& name, int line,
                         const Class*& found) const;
  absl::Status LinkOverrides(const std::vector<FunctionSyntax>& functions);

  std::string file_name_;
  absl::flat_hash_map<std::pair<Payload, std::string>, uint64_t> payloads_;
  // A family is a function that overrides none, and all that override it or one another.
  absl::flat_hash_map<const Method*, const Method*> families_;
  absl::flat_hash_map<std::pair<const Method*, const Class*>, const Method*> members_;
};

}  // namespace sunda::text

#endif  // SUNDA_GRAPH_TEXT_SYMBOLS_H_

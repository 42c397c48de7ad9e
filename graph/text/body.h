// Turns a function's syntax into its graph.

#ifndef SUNDA_GRAPH_TEXT_BODY_H_
#define SUNDA_GRAPH_TEXT_BODY_H_

#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/text/syntax.h"

namespace sunda::text {

// The payload that stands for each class, field and function of the file.
using Symbols = absl::flat_hash_map<std::pair<Payload, std::string>, uint64_t>;

// The graph is verified.
absl::StatusOr<StructuredGraph> BuildBody(const FunctionSyntax& function, const Method& method,
                                          const Symbols& symbols);

}  // namespace sunda::text

#endif  // SUNDA_GRAPH_TEXT_BODY_H_

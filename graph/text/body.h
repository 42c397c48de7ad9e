// Turns a function's syntax into its graph.

#ifndef SUNDA_GRAPH_TEXT_BODY_H_
#define SUNDA_GRAPH_TEXT_BODY_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/text/symbols.h"
#include "graph/text/syntax.h"

namespace sunda::text {

// The graph is verified.
absl::StatusOr<StructuredGraph> BuildBody(const FunctionSyntax& function, const Symbols& symbols);

}  // namespace sunda::text

#endif  // SUNDA_GRAPH_TEXT_BODY_H_

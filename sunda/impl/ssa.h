// Turns a Draft into a method's own graph.
//
// The blocks are put in order, which also makes their loops reducible. Each register's live range
// is found by walking back from its uses, and one that reaches the entry is a misuse. Every edge
// then carries the registers that are live at its target, and graph/builder.h makes Phis of those
// that differ. A loop's header gets Phis only for the registers that the loop writes.

#ifndef SUNDA_SUNDA_IMPL_SSA_H_
#define SUNDA_SUNDA_IMPL_SSA_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "sunda/impl/draft.h"
#include "sunda/impl/module_tables.h"

namespace sunda::library {

struct FinishedBody {
  StructuredGraph graph;
  std::vector<BranchCounts> counts;
};

// The draft's instructions are well typed.
absl::StatusOr<FinishedBody> BuildGraph(const Method& method, const Draft& draft);

// "FILE:LINE: in NAME: MESSAGE".
absl::Status ErrorIn(const Method& method, int line, std::string_view message,
                     absl::StatusCode code = absl::StatusCode::kInvalidArgument);

}  // namespace sunda::library

#endif  // SUNDA_SUNDA_IMPL_SSA_H_

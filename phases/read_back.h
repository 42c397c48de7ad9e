// Takes a compilation's graph that was printed and parsed, in place of inlining.

#ifndef SUNDA_PHASES_READ_BACK_H_
#define SUNDA_PHASES_READ_BACK_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

// Gives the graph folded again, with its stamps, and notes in `compilation` what inlining would
// have learnt. A graph with an op that inlining never leaves gives kInvalidArgument.
absl::StatusOr<StructuredGraph> ReadBack(const StructuredGraph& parsed, Compilation& compilation);

}  // namespace sunda

#endif  // SUNDA_PHASES_READ_BACK_H_

// What running phases by themselves takes: a graph that was printed and parsed in place of
// inlining, and a check of what the usual order of phases ensures.

#ifndef SUNDA_PHASES_READ_BACK_H_
#define SUNDA_PHASES_READ_BACK_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "phases/compilation.h"
#include "phases/phases.h"

namespace sunda {

// Gives the graph folded again, with its stamps, and notes in `compilation` what inlining would
// have learnt. A graph with an op that inlining never leaves gives kInvalidArgument.
absl::StatusOr<StructuredGraph> ReadBack(const StructuredGraph& parsed, Compilation& compilation);

// kInvalidArgument, if the phase comes too early or too late for the graph.
absl::Status CheckOrder(std::string_view name, PhaseFunction* phase, bool takes_lanes,
                        const StructuredGraph& graph);

}  // namespace sunda

#endif  // SUNDA_PHASES_READ_BACK_H_

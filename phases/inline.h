// The first phase: copies a method's own graph, and its callees', into one graph that a device can
// run.
//
// Checks become Guards, snippets are expanded, and what only the host can do becomes a Deoptimize.
// As nothing throws on a device, the exception edges fold away.
//
// Exits get their frame states here, and as late as possible: a state serves until the next store,
// since the interpreter can safely repeat whatever had no effect. A kernel that stores only at its
// end thus has the one state "start again", which keeps nothing alive.

#ifndef SUNDA_PHASES_INLINE_H_
#define SUNDA_PHASES_INLINE_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "phases/compilation.h"

namespace sunda {

// A call past either of the first two is left to the host. A graph past the others is refused.
inline constexpr int kMaxInlineDepth = 64;
inline constexpr NodeId kInlineBudget = 200'000;
inline constexpr NodeId kMaxNodes = 1'000'000;
inline constexpr size_t kMaxStateValues = 10'000'000;

absl::StatusOr<StructuredGraph> Inline(Program& program, const Method& method,
                                       Compilation& compilation);

}  // namespace sunda

#endif  // SUNDA_PHASES_INLINE_H_

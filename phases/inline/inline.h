// The first phase: copies a method's own graph, and its callees', into one graph that a device can
// run. phases/inline/frame.h has its parts.
//
// Checks become Guards, snippets are expanded, virtual calls become tests of classes, and what only
// the host can do becomes a Deoptimize. So do the branches that the profile says are never taken,
// and the paths that can only throw. A callee that is recursive or too large becomes a function of
// the same graph.
//
// Exits get their frame states here, and as late as possible: a state serves until the next effect,
// since the interpreter can safely repeat whatever had none. A kernel that stores only at its end
// thus has the one state "start again", which keeps nothing alive.

#pragma once

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

// Starts the compilation afresh, but for its lessons.
absl::StatusOr<StructuredGraph> Inline(const Method& method, Compilation& compilation);

}  // namespace sunda

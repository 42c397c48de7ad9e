// The two steps of the phase that replaces objects by their fields. Each gives nothing if it sees
// nothing to do.

#pragma once

#include <optional>

#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

// Partial escape analysis (Stadler, Würthinger and Mössenböck, CGO 2014). An object stays virtual,
// its fields being plain values, up to where something needs its address; only the paths that get
// there allocate it. Frame states describe the objects that are still virtual.
//
// A graph is written once, so a path cannot be amended when it turns out to disagree with another
// that it meets. The copy is then made again, with the objects at fault allocated on the way there.
std::optional<StructuredGraph> DelayAllocations(const StructuredGraph& graph,
                                                Compilation& compilation);

// Where a Phi merges new objects with null or with old ones, and is only asked for its class and
// for fields that never change, merges the answers instead:
//
//   sum = Phi(ZERO, new Vec(a, b));  sum.x   =>   Phi(ZERO.x, a)
std::optional<StructuredGraph> SplitPhis(const StructuredGraph& graph, Compilation& compilation);

}  // namespace sunda

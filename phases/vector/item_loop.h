// Turns the graph of one work item into a loop over a span of items, several at a time.
//
// The loop has up to three bodies. The unmasked one takes whole vectors, so that it needs a mask
// only where the items themselves part ways; it speculates, and has no exits but for checks after a
// store. What it cannot take goes to the remainder: the end of the span, and a vector that meets an
// edge or is about to deoptimize. A kernel that can have no unmasked body has a masked one alone.
//
// The third is for a loop that some items stay in far longer than others. It gives new items to the
// lanes that have left, while the others wait at the loop's header. Its lanes then share no index
// or counter, so it takes over only when the unmasked body has found many lanes idle, and for as
// long as some are waiting.

#ifndef SUNDA_PHASES_VECTOR_ITEM_LOOP_H_
#define SUNDA_PHASES_VECTOR_ITEM_LOOP_H_

#include <optional>

#include "phases/compilation.h"
#include "phases/vector/plan.h"
#include "phases/vector/scope.h"

namespace sunda {

Scope ScopeOfItems(const StructuredGraph& graph, const Schedule& schedule,
                   const Compilation& compilation);

// Gives nothing if the items cannot run in lanes. With one lane there is always a result.
std::optional<StructuredGraph> WriteItemLoop(const Scope& items, const ItemPlan& plan,
                                             Compilation& compilation);

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_ITEM_LOOP_H_

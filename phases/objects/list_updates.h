// Finds the places that a kernel updates atomically or by volatile stores, and the order in which
// other threads must see them change.

#ifndef SUNDA_PHASES_OBJECTS_LIST_UPDATES_H_
#define SUNDA_PHASES_OBJECTS_LIST_UPDATES_H_

#include "abi/heap_layout.h"
#include "graph/graph.h"
#include "phases/launch/prologue_builder.h"
#include "phases/objects/regions.h"

namespace sunda {

// Sets the updates and the updated arrays, once `regions` has described itself.
void ListUpdates(const StructuredGraph& graph, LaunchInvariants& invariants, Regions& regions,
                 HeapLayout& layout);

}  // namespace sunda

#endif  // SUNDA_PHASES_OBJECTS_LIST_UPDATES_H_

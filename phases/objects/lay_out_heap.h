// Decides where a kernel finds the fields and classes that it uses.

#pragma once

#include "abi/heap_layout.h"
#include "graph/graph.h"
#include "graph/schedule.h"
#include "phases/launch/prologue_builder.h"

namespace sunda {

// Sets the slots, the classes, the tests, the class table and the padding.
void LayOutHeap(const StructuredGraph& graph, const Schedule& schedule,
                LaunchInvariants& invariants, HeapLayout& layout);

}  // namespace sunda

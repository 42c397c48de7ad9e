// Describes how to rebuild the interpreter's frames from a frame state.

#ifndef SUNDA_LIR_EXIT_SITES_H_
#define SUNDA_LIR_EXIT_SITES_H_

#include <vector>

#include "graph/graph.h"
#include "lir/kernel_interface.h"
#include "phases/prologue_builder.h"

namespace sunda::lir {

// `saved` comes with the nodes that have slots already, and gains those that the kernel must save
// too.
ExitSite DescribeExit(const StructuredGraph& graph, LaunchInvariants& invariants, NodeId state,
                      ExitCause cause, std::vector<NodeId>& saved);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_EXIT_SITES_H_

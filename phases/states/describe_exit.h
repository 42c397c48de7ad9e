// Turns a frame state into the description that the runtime reads an exit record by.

#ifndef SUNDA_PHASES_STATES_DESCRIBE_EXIT_H_
#define SUNDA_PHASES_STATES_DESCRIBE_EXIT_H_

#include <vector>

#include "abi/exit_sites.h"
#include "graph/graph.h"

namespace sunda {

class LaunchInvariants;

// `saved` comes with the nodes that have slots already, and gains those that the kernel must save
// too.
ExitSite DescribeExit(const StructuredGraph& graph, LaunchInvariants& invariants, NodeId state,
                      ExitCause cause, std::vector<NodeId>& saved);

}  // namespace sunda

#endif  // SUNDA_PHASES_STATES_DESCRIBE_EXIT_H_

// Questions about loops: their exits, and their counters.

#ifndef SUNDA_GRAPH_LOOPS_H_
#define SUNDA_GRAPH_LOOPS_H_

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace sunda {

// A Phi that steps by a fixed amount, and that the header compares with a limit.
struct Counter {
  NodeId phi;
  NodeId initial;
  NodeId step;   // Invariant in the loop.
  NodeId limit;  // Need not be.
  // The loop goes on only if this comparison of the Phi with the limit has this outcome.
  Op comparison;
  bool phi_is_left;
  bool outcome;
};

// The graph must be folded.
std::optional<Counter> FindCounter(const StructuredGraph& graph, BlockId header);

// The stamp of a counter that starts at `initial` and adds `step` only while it is `within`.
Stamp CounterStamp(Type type, const Stamp& initial, const Stamp& step, const Stamp& within);

// Which of the header's successors stays in the loop, if it ends in an If and the other one leaves.
std::optional<int> StayingSuccessor(const StructuredGraph& graph, BlockId header);

// Whether control can leave the loop from `block`, other than by a Guard.
bool LeavesLoop(const StructuredGraph& graph, BlockId header, BlockId block);

// Whether the header does nothing but decide if the loop goes on.
bool HeaderOnlyTests(const StructuredGraph& graph, BlockId header);

// The blocks, in order, that every trip reaches unless the header ends it or a Guard fails.
std::vector<BlockId> BlocksOfEveryTrip(const StructuredGraph& graph, BlockId header);

// Whether each block of the loop branches to the next one or out of the loop, but for the latch.
bool IsChain(const StructuredGraph& graph, BlockId header);

// Whether the header's test is the only way out of the loop, Guards apart.
bool LeavesOnlyFromHeader(const StructuredGraph& graph, BlockId header);

}  // namespace sunda

#endif  // SUNDA_GRAPH_LOOPS_H_

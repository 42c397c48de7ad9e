// The code that runs in lanes: a whole work item, or one trip of a counted loop. The items are in
// effect the outermost loop, so the rest of the vectorizer need not know which it has.

#ifndef SUNDA_PHASES_VECTOR_SCOPE_H_
#define SUNDA_PHASES_VECTOR_SCOPE_H_

#include <array>

#include "graph/graph.h"
#include "graph/loops.h"
#include "graph/schedule.h"

namespace sunda {

struct Scope {
  const StructuredGraph& graph;
  const Schedule& schedule;
  NodeId index;               // It goes up by one from lane to lane. An item may not use one.
  BlockId header = kNoBlock;  // Of the loop, which only tests the index. None for the items.

  bool is_loop() const { return header != kNoBlock; }
  BlockId first() const { return is_loop() ? header : 0; }
  BlockId last() const { return is_loop() ? graph.block(header).latch : graph.block_count() - 1; }
  // The header's, whose outcome is known in every trip.
  NodeId test() const { return is_loop() ? graph.terminator(header).in[0] : kNoNode; }

  // Without the edges by which the scope's own loop ends and repeats.
  std::array<BlockId, 2> successors(BlockId block) const {
    const auto [on_true, on_false] = graph.block(block).successors;
    if (block == header)
      return {*StayingSuccessor(graph, header) == 0 ? on_true : on_false, kNoBlock};
    return {on_true == header ? kNoBlock : on_true, on_false};
  }

  // These two know only the loops within the scope.
  BlockId LoopOf(BlockId block) const {
    return graph.block(block).loop == header ? kNoBlock : graph.block(block).loop;
  }
  BlockId OuterLoop(BlockId loop) const { return LoopOf(graph.preheader(loop)); }
  uint32_t DepthOf(BlockId block) const {
    return graph.block(block).loop_depth - (is_loop() ? graph.block(header).loop_depth : 0);
  }
};

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_SCOPE_H_

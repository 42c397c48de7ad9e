#include "graph/loops.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace sunda {

std::optional<int> StayingSuccessor(const StructuredGraph& graph, BlockId header) {
  if (graph.terminator(header).op != Op::kIf) return std::nullopt;
  const auto [on_true, on_false] = graph.block(header).successors;
  if (graph.LoopContains(header, on_true) == graph.LoopContains(header, on_false)) {
    return std::nullopt;
  }
  return graph.LoopContains(header, on_true) ? 0 : 1;
}

bool LeavesLoop(const StructuredGraph& graph, BlockId header, BlockId block) {
  const auto [first, second] = graph.block(block).successors;
  return !graph.LoopContains(header, first) ||
         (second != kNoBlock && !graph.LoopContains(header, second));
}

bool LeavesOnlyFromHeader(const StructuredGraph& graph, BlockId header) {
  for (BlockId block = header + 1; block < graph.block(header).latch; ++block) {
    if (LeavesLoop(graph, header, block)) return false;
  }
  return StayingSuccessor(graph, header).has_value();
}

bool HeaderOnlyTests(const StructuredGraph& graph, BlockId header) {
  for (NodeId id = graph.end_of_phis(header); id < graph.block(header).terminator(); ++id) {
    if (Has(graph[id].op, kFixed)) return false;
  }
  return StayingSuccessor(graph, header).has_value();
}

std::vector<BlockId> BlocksOfEveryTrip(const StructuredGraph& graph, BlockId header) {
  const BlockId latch = graph.block(header).latch;
  std::vector<BlockId> blocks;
  BlockId farthest = header;  // That an edge so far goes to, within the loop.
  // What follows an inner loop may rely on the test that ended it.
  for (BlockId id = header; id <= latch && graph.block(id).loop == header; ++id) {
    // Dominating the latch is not enough: an edge may skip the block for one that never gets there.
    if (farthest == id) blocks.push_back(id);
    if (LeavesLoop(graph, header, id) && (id != header || !StayingSuccessor(graph, header))) break;
    for (const BlockId successor : graph.block(id).successors) {
      if (successor <= latch) farthest = std::max(farthest, successor);
    }
  }
  return blocks;
}

bool IsChain(const StructuredGraph& graph, BlockId header) {
  const BlockId latch = graph.block(header).latch;
  for (BlockId block = header; block < latch; ++block) {
    const auto [next, out] = std::ranges::minmax(graph.block(block).successors);
    if (next != block + 1 || out <= latch || out == kNoBlock) return false;
  }
  return true;
}

std::optional<Counter> FindCounter(const StructuredGraph& graph, BlockId header) {
  const std::optional<int> stay = StayingSuccessor(graph, header);
  if (!stay) return std::nullopt;
  const Node& test = graph[graph.terminator(header).in[0]];
  if (test.op != Op::kLt) return std::nullopt;

  for (const int side : {0, 1}) {
    const NodeId id = test.in[side];
    const Node& phi = graph[id];
    if (phi.op != Op::kPhi || phi.block != header || !IsInteger(phi.type)) continue;
    const Node& next = graph[phi.in[1]];
    if (next.op != Op::kAdd || (next.in[0] != id && next.in[1] != id)) continue;
    const NodeId step = next.in[next.in[0] == id ? 1 : 0];
    if (graph[step].block >= header) continue;
    return Counter{id, phi.in[0], step, test.in[1 - side], test.op, side == 0, *stay == 0};
  }
  return std::nullopt;
}

Stamp CounterStamp(Type type, const Stamp& initial, const Stamp& step, const Stamp& within) {
  if (initial.is_empty() || step.is_empty() || within.is_empty()) return initial;
  const Stamp any = Stamp::Any(type);
  if (step.low >= 0 && within.high <= any.high - step.high) {
    return Stamp::Between(initial.low, std::max(initial.high, within.high + step.high));
  }
  if (step.high <= 0 && within.low >= any.low - step.low) {
    return Stamp::Between(std::min(initial.low, within.low + step.low), initial.high);
  }
  return any;
}

}  // namespace sunda

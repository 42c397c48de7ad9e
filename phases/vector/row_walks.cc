#include "phases/vector/row_walks.h"

#include <cstdlib>

#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"

namespace sunda {
namespace {

constexpr NodeId kMaxNodes = 48;
constexpr int kTrips = 4;

// Whether it can change places with the body's other accesses.
bool CanJoinOtherTrips(const StructuredGraph& graph, NodeId access, const Block& body) {
  for (NodeId other = body.begin; other < body.end; ++other) {
    const bool is_access = InfoOf(graph[other].op).payload == Payload::kAccess;
    if (is_access && other != access && !Commute(graph, access, other)) return false;
  }
  return true;
}

}  // namespace

bool IsStraightLoop(const StructuredGraph& graph, BlockId header, NodeId max_nodes) {
  const Block& head = graph.block(header);
  if (head.latch != header + 1) return false;
  NodeId count = 0;
  for (NodeId id = graph.end_of_phis(header); id < graph.block(head.latch).end; ++id) {
    const Node& node = graph[id];
    if (node.op == Op::kGuard || (id < head.terminator() && Has(node.op, kFixed))) return false;
    if (node.block >= header) ++count;
  }
  return count <= max_nodes && CanUnroll(Inductions(graph, header));
}

RowWalks::RowWalks(const Divergence& unmasked) {
  const Scope& scope = unmasked.scope();
  const StructuredGraph& graph = scope.graph;
  for (BlockId header = scope.first() + 1; header < scope.last(); ++header) {
    const BlockId latch = header + 1;
    if (!unmasked.IsFull(latch) || !IsStraightLoop(graph, header, kMaxNodes)) continue;
    const Inductions loop(graph, header);
    const size_t before = accesses.size();
    for (NodeId id = graph.block(latch).begin; id < loop.end(); ++id) {
      const Node& node = graph[id];
      if (!IsPlainAccess(node) || !loop.IsInvariant(node.in[0]) ||
          loop.ConstantStep(node.in[1]) != 1) {
        continue;
      }
      const Stride index = unmasked.stride(node.in[1], latch);
      const bool has_own_row =
          unmasked.stride(node.in[0], latch) != 0 || index == kVarying || std::abs(index) >= kTrips;
      if (has_own_row && CanJoinOtherTrips(graph, id, graph.block(latch))) accesses.push_back(id);
    }
    if (accesses.size() > before) loops.push_back({header, kTrips});
  }
}

}  // namespace sunda

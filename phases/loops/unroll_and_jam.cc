// Register tiling: runs several trips of a loop through the loop inside it at once, where they then
// share a load. In a search for the nearest of some centres, each coordinate of the point is loaded
// once for four of them, and the four sums do not wait for one another.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/loops.h"
#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"
#include "phases/loops/unroll.h"
#include "phases/phases.h"

namespace sunda {
namespace {

constexpr NodeId kMaxNodes = 160;
constexpr uint32_t kMaxInnerWork = 24;  // The copies of a longer body would run out of registers.

// How a value differs between the trips of the outer loop, in rising order.
enum class Variance : uint8_t {
  kShared,
  kOwn,
  kWaits,  // For the end of the trip before.
};

// Whether the trips can do all up to the end of the inner loop side by side, and gain by it.
bool SharesLoad(const Inductions& outer, const Inductions& inner, bool has_unchecked_loads) {
  const StructuredGraph& graph = outer.graph();
  std::vector<Variance> variances(inner.end() - outer.begin());
  const auto variance = [&](NodeId id) {
    return id < outer.begin() ? Variance::kShared : variances[id - outer.begin()];
  };
  bool shares_load = false;
  for (NodeId id = outer.begin(); id < inner.end(); ++id) {
    const Node& node = graph[id];
    const bool is_in_body = node.block == inner.header() + 1;
    Variance& own = variances[id - outer.begin()];
    if (node.op == Op::kPhi && node.block == outer.header()) {
      own = outer.ConstantStep(id) ? Variance::kOwn : Variance::kWaits;
      continue;
    }
    if (node.op == Op::kGoto || id == graph.block(outer.header()).terminator()) continue;
    // The state of a Guard is the first trip's.
    for (const NodeId input :
         graph.inputs(id).first(node.op == Op::kGuard ? 1 : node.input_count)) {
      own = std::max(own, variance(input));
    }
    if (!Has(node.op, kFixed)) continue;
    const bool can_share = node.op == Op::kPhi || node.op == Op::kLoad || node.op == Op::kGuard ||
                           (node.op == Op::kIf && own == Variance::kShared);
    if (own == Variance::kWaits || !can_share) return false;
    if (node.op == Op::kGuard && !is_in_body &&
        !graph.Dominates(graph[node.in[1]].block, inner.header())) {
      return false;
    }
    shares_load |= node.op == Op::kLoad && is_in_body && own == Variance::kShared;
    if (!is_in_body && id != inner.counted()->counter) own = Variance::kOwn;
  }
  for (NodeId id = outer.begin(); id < outer.end(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::kPhi && node.block == inner.header() &&
        variance(node.in[1]) == Variance::kWaits) {
      return false;
    }
    // Such a load may be valid only because an earlier trip did not deoptimize.
    if (has_unchecked_loads && (node.op == Op::kGuard || node.op == Op::kDeoptimize)) return false;
  }
  return shares_load && variance(inner.counted()->initial) == Variance::kShared;
}

// Whether `inner` is the only loop in `outer`, and every trip goes through it.
bool IsSimpleNest(const StructuredGraph& graph, BlockId outer, BlockId inner) {
  for (BlockId block = outer + 1; block < graph.block(outer).latch; ++block) {
    if (block != inner && graph.block(block).is_loop_header()) return false;
    for (const BlockId successor : graph.block(block).successors) {
      if (block < inner && successor != kNoBlock && successor > inner) return false;
    }
  }
  return HeaderOnlyTests(graph, outer) && HeaderOnlyTests(graph, inner) &&
         LeavesOnlyFromHeader(graph, outer);
}

// Such a loop can have its trips in lanes, which shares the load among more of them.
bool CarriesOnlyItsCounter(const Inductions& loop) {
  return loop.graph().end_of_phis(loop.header()) == loop.begin() + 1;
}

}  // namespace

std::optional<StructuredGraph> UnrollAndJam(const StructuredGraph& graph,
                                            Compilation& compilation) {
  const auto trips = static_cast<int>(compilation.capabilities.jammed_trips);
  std::vector<Unrolling> loops;
  for (BlockId block = 0; block < graph.block_count() && trips > 1; ++block) {
    if (graph.block(block).latch != block + 1 || graph.block(block).loop_depth < 2) continue;
    const BlockId header = graph.outer_loop(block);
    if (graph.block(graph.block(header).latch).end - graph.block(header).begin > kMaxNodes ||
        !IsSimpleNest(graph, header, block)) {
      continue;
    }
    const Inductions outer(graph, header);
    const Inductions inner(graph, block);
    if (!outer.counted() || !inner.counted() || WorkPerTrip(inner) > kMaxInnerWork ||
        (compilation.takes_spans && CarriesOnlyItsCounter(outer)) ||
        !SharesLoad(outer, inner, compilation.program.HasUncheckedLoads())) {
      continue;
    }
    const Dependences order(outer, /*is_live=*/[](NodeId) { return true; });
    if (order.needs_test() || order.max_lanes() < trips) continue;
    loops.push_back({.header = header, .trips = trips, .jammed = block});
    compilation.Count("unroll-and-jam");
  }
  if (loops.empty()) return std::nullopt;
  return Unroll(graph, loops);
}

}  // namespace sunda

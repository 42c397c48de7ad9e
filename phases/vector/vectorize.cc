// The phases that give a CPU kernel its lanes and its loop over the items.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/schedule.h"
#include "phases/copier.h"
#include "phases/loops/unroll.h"
#include "phases/phases.h"
#include "phases/vector/inner_loops.h"
#include "phases/vector/item_loop.h"
#include "phases/vector/plan.h"
#include "phases/vector/row_walks.h"

namespace sunda {
namespace {

bool HasItemLoop(const StructuredGraph& graph) { return Contains(graph, Op::kSpanEnd); }

bool HasVectors(const StructuredGraph& graph) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (IsVector(graph[id].type)) return true;
  }
  return false;
}

// Supposes that a loop makes 32 trips.
uint64_t WorkPerItem(const StructuredGraph& graph, const Schedule& schedule) {
  uint64_t work = 0;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    const auto is_work = [&](NodeId id) { return graph[id].input_count != 0; };
    const auto nodes = static_cast<uint64_t>(std::ranges::count_if(schedule.nodes(block), is_work));
    work += nodes << 5 * std::min(graph.block(block).loop_depth, 6U);
  }
  return work;
}

// Finds the planned loops again, once loops within them have been unrolled.
void FollowLoops(const StructuredGraph& before, const StructuredGraph& after,
                 std::vector<LoopPlan>& plans) {
  const auto next_header = [](const StructuredGraph& graph, BlockId block) {
    while (block < graph.block_count() && !graph.block(block).is_loop_header()) ++block;
    return block;
  };
  BlockId from = 0;
  BlockId to = 0;
  for (auto plan = plans.begin(); plan != plans.end(); ++from, ++to) {
    from = next_header(before, from);
    to = next_header(after, to);
    if (to == after.block_count()) {
      plans.erase(plan, plans.end());
      return;
    }
    if (from != plan->header) continue;
    (plan++)->header = to;
    from = before.block(from).latch;
    to = after.block(to).latch;
  }
}

std::optional<StructuredGraph> Apply(const LanePlan& plan, const StructuredGraph& graph,
                                     const Schedule& schedule, Compilation& compilation) {
  if (plan.items.lanes > 1) {
    return WriteItemLoop(ScopeOfItems(graph, schedule, compilation), plan.items, compilation);
  }
  if (plan.loops.empty()) return std::nullopt;
  return VectorizeLoops(graph, schedule, plan.loops, compilation);
}

}  // namespace

std::optional<StructuredGraph> Vectorize(const StructuredGraph& graph, Compilation& compilation) {
  if (HasItemLoop(graph) || HasVectors(graph)) return std::nullopt;
  const Schedule schedule(graph);
  compilation.work_per_item = WorkPerItem(graph, schedule);
  if (compilation.vector_unit == nullptr) return std::nullopt;
  LanePlan plan = PlanLanes(graph, schedule, compilation);
  if (plan.row_walks.empty()) return Apply(plan, graph, schedule, compilation);
  compilation.Count("unroll-row-walk");
  const StructuredGraph unrolled = Unroll(graph, plan.row_walks);
  FollowLoops(graph, unrolled, plan.loops);
  return Apply(plan, unrolled, Schedule(unrolled), compilation);
}

std::optional<StructuredGraph> UnrollShortLoops(const StructuredGraph& graph,
                                                Compilation& compilation) {
  // In a longer body, counting the trips is not where the time goes.
  constexpr NodeId kShortBody = 12;
  constexpr int kTrips = 4;
  if (compilation.vector_unit == nullptr || HasItemLoop(graph)) return std::nullopt;
  std::vector<Unrolling> loops;
  for (BlockId header = 0; header < graph.block_count(); ++header) {
    if (IsStraightLoop(graph, header, kShortBody)) loops.push_back({header, kTrips});
  }
  if (loops.empty()) return std::nullopt;
  compilation.Count("unroll-short-loop");
  return Unroll(graph, loops);
}

std::optional<StructuredGraph> LoopOverItems(const StructuredGraph& graph,
                                             Compilation& compilation) {
  if (compilation.dimensions == 0 || HasItemLoop(graph)) return std::nullopt;
  const Schedule schedule(graph);
  return WriteItemLoop(ScopeOfItems(graph, schedule, compilation), {}, compilation);
}

}  // namespace sunda

// Decides which loop of the nest runs in lanes, in how many, and in which bodies.
//
// The items do, unless gathers and idle lanes would cost more than running each alone with lanes
// along its own loops. A scope gets as many vectors as the registers can hold through its hottest
// loop, since their chains of dependent operations overlap, and as most of its trips fill.

#ifndef SUNDA_PHASES_VECTOR_PLAN_H_
#define SUNDA_PHASES_VECTOR_PLAN_H_

#include <vector>

#include "graph/graph.h"
#include "graph/schedule.h"
#include "phases/compilation.h"
#include "phases/loops/unroll.h"
#include "phases/vector/scope.h"

namespace sunda {

struct ItemPlan {
  int lanes = 1;
  // Of the body that takes what an unmasked one cannot. It may be 1, where masks would cost more.
  int remainder_lanes = 1;
  // If not 0 there is a refilling body, which is the faster with fewer than this many running.
  int sparse_lanes = 0;
};

struct LoopPlan {
  BlockId header;
  int lanes;
  bool masks_remainder;
};

struct LanePlan {
  ItemPlan items;
  std::vector<LoopPlan> loops;  // In order, none within another; only if the items have one lane.
  std::vector<Unrolling> row_walks;  // To be unrolled first.
};

LanePlan PlanLanes(const StructuredGraph& graph, const Schedule& schedule,
                   Compilation& compilation);

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_PLAN_H_

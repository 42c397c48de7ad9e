// Decides how many work items run side by side, and in which bodies.

#ifndef SUNDA_BACKENDS_AMD64_LANE_PLAN_H_
#define SUNDA_BACKENDS_AMD64_LANE_PLAN_H_

#include <cstdint>
#include <vector>

#include "lir/inner_lanes.h"
#include "lir/lanes.h"
#include "lir/lir.h"

namespace sunda::amd64 {

// One lane, if gathers and idle lanes would cost more than vectors gain. Otherwise as many vectors
// as the registers can hold through the hottest loop, since their chains of dependent operations
// overlap, and as most of a row fills. `item` must have been lowered for several lanes.
lir::LanePlan PlanLanes(const lir::Function& item, int32_t row_length);

// For an item that runs alone: the loops that gain by lanes, each with its count of them.
std::vector<lir::InnerLoop> PlanInnerLoops(const lir::Function& item);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_LANE_PLAN_H_

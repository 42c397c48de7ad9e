// Finds the loops in which each lane walks along a row of its own. Trip by trip, that takes an
// access for each lane. Unrolled, a lane's elements of several trips are one piece of memory.

#ifndef SUNDA_LIR_ROW_WALKS_H_
#define SUNDA_LIR_ROW_WALKS_H_

#include <cstdint>
#include <vector>

#include "lir/lane_analysis.h"
#include "lir/lir.h"
#include "lir/unroll.h"

namespace sunda::lir {

struct RowWalks {
  static constexpr int kTrips = 4;

  RowWalks(const Function& item, const LaneAnalysis& analysis);

  std::vector<StraightLoop> loops;
  std::vector<uint32_t> accesses;  // Ascending, into the code.
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_ROW_WALKS_H_

// Rough costs of running eight work items, side by side or one after another. A simple instruction
// has 0.5, and a loop is taken to make sixteen trips.

#ifndef SUNDA_BACKENDS_AMD64_LANE_COSTS_H_
#define SUNDA_BACKENDS_AMD64_LANE_COSTS_H_

#include <cstdint>
#include <span>

#include "lir/lane_analysis.h"

namespace sunda::amd64 {

inline constexpr int kLanesPerVector = 8;

// Of the blocks from `first` to `last`. `row_walks` are RowWalks::accesses.
double CostInLanes(const lir::LaneAnalysis& analysis, lir::BlockId first, lir::BlockId last,
                   bool is_fast_body, std::span<const uint32_t> row_walks = {});

// `side_by_side` tells where the items would part ways, and so where a branch is hard to predict.
// `shares`, by block, scale the costs.
double CostAlone(const lir::LaneAnalysis& side_by_side, std::span<const double> shares = {});

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_LANE_COSTS_H_

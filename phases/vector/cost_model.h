// Estimates the cycles that a scope takes for each item or trip, side by side or one after another.
// A loop within it is taken to make sixteen trips.

#ifndef SUNDA_PHASES_VECTOR_COST_MODEL_H_
#define SUNDA_PHASES_VECTOR_COST_MODEL_H_

#include <span>

#include "graph/vector_unit.h"
#include "phases/vector/divergence.h"
#include "phases/vector/row_walks.h"

namespace sunda {

// Of the blocks from `first` to `last`, with all lanes busy.
double CostInLanes(const Divergence& body, const VectorUnit& unit, BlockId first, BlockId last,
                   const RowWalks& walks = {});

inline double CostInLanes(const Divergence& body, const VectorUnit& unit,
                          const RowWalks& walks = {}) {
  return CostInLanes(body, unit, body.scope().first(), body.scope().last(), walks);
}

// `side_by_side` tells where lanes would part ways, and so where a branch is hard to predict.
// `shares`, by block, scale the costs.
double CostAlone(const Divergence& side_by_side, const VectorUnit& unit,
                 std::span<const double> shares = {});

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_COST_MODEL_H_

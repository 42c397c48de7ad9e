// The unroller. It replaces a loop by a copy of its body for each trip, or puts a loop that makes
// several trips at a time in front of it:
//
//   while (i < bound - (trips - 1)) { body(i); body(i + 1); ...; i += trips; }
//   while (i < bound) { body(i); i += 1; }
//
// A value with a constant step is the first trip's plus a constant. So that constant can go into an
// address, and a back end sees which elements lie side by side.
//
// A trip that would branch out of the first loop starts again in the second. So the code after them
// is reached from the second alone, and needs no new Phis.

#ifndef SUNDA_PHASES_LOOPS_UNROLL_H_
#define SUNDA_PHASES_LOOPS_UNROLL_H_

#include <span>

#include "graph/graph.h"
#include "phases/loops/inductions.h"

namespace sunda {

struct Unrolling {
  // For a loop with one exit, whose test folds in every trip.
  static constexpr int kAllTrips = 0;

  BlockId header;
  int trips;
};

bool IsInnermost(const StructuredGraph& graph, BlockId header);

// Whether the loop can make several trips at a time: it is counted and innermost, and no trip
// branches out of it after an effect. Guards may stand anywhere.
bool CanUnroll(const Inductions& loop);

// `loops` are in order. The Goto into a loop that makes the remaining trips has no state.
StructuredGraph Unroll(const StructuredGraph& graph, std::span<const Unrolling> loops);

}  // namespace sunda

#endif  // SUNDA_PHASES_LOOPS_UNROLL_H_

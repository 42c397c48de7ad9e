// The unroller. It replaces a loop by a copy of its body for each trip, or puts a loop that makes
// several trips at a time in front of it:
//
//   while (i < bound - (trips - 1)) { body(i); body(i + 1); ...; i += trips; }
//   while (i < bound) { body(i); i += 1; }
//
// A value with a constant step is the first trip's plus a constant. So that constant can go into an
// address, and a back end sees which elements lie side by side.
//
// Where all branches out of the loop meet at once, that block gets Phis for the loop's values. Else
// a trip that would branch out of the first loop starts again in the second, so that the code after
// them is reached from the second alone.

#ifndef SUNDA_PHASES_LOOPS_UNROLL_H_
#define SUNDA_PHASES_LOOPS_UNROLL_H_

#include <cstdint>
#include <span>

#include "graph/graph.h"
#include "phases/loops/inductions.h"

namespace sunda {

// What becomes of the Guards in a loop of several trips.
enum class Guards : uint8_t {
  kCopied,
  // One Guard after the last trip stands for all, and the loads between become MaskedLoads. The
  // body must be one block with no effect, and the Guards' states invariant.
  kPredicateAllLoads,
  // Likewise, but not a load with a constant step that comes before its trip's Guards: its own
  // check has been proved for all trips. See Program::HasUncheckedLoads.
  kPredicateCheckedLoads,
};

struct Unrolling {
  // For a loop with one exit, whose test folds in every trip.
  static constexpr int kAllTrips = 0;

  BlockId header;
  int trips;
  Guards guards = Guards::kCopied;
  // To unroll and jam: the one loop inside it, which then runs once for all the trips. What comes
  // up to the end of that must have no effect, take the same branches in every trip, and need no
  // Phi of the header but those with a constant step. The phase `unroll-and-jam` sees to that.
  BlockId jammed = kNoBlock;
};

bool IsInnermost(const StructuredGraph& graph, BlockId header);

// About how many instructions a trip takes.
uint32_t WorkPerTrip(const Inductions& loop);

// Whether the loop can make several trips at a time: it is counted and innermost, and no trip
// that would have to start again has had an effect. Guards may stand anywhere.
bool CanUnroll(const Inductions& loop);

// `loops` are in order. The Goto into a loop that makes the remaining trips has no state.
StructuredGraph Unroll(const StructuredGraph& graph, std::span<const Unrolling> loops);

}  // namespace sunda

#endif  // SUNDA_PHASES_LOOPS_UNROLL_H_

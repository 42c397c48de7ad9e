// Runs the iterations of an item's loops in lanes, for an item that runs alone.
//
// A loop qualifies if it counts up by one, carries nothing else, and stores as lir/overlap.h
// allows. It may contain other loops. Its body is taken for a work item of its own, with the
// counter as its index, and is put in front of the loop as the fast body of lir/lanes.h:
//
//   limit = accesses overlap ? none : bound - (lanes - 1)
//   loop:  while (j < limit) { the body in lanes, unless it gives up; j += lanes }
//          if (j < bound) { the body as it was; j += 1; goto loop }

#ifndef SUNDA_LIR_INNER_LANES_H_
#define SUNDA_LIR_INNER_LANES_H_

#include <optional>
#include <vector>

#include "lir/lir.h"
#include "lir/loops.h"

namespace sunda::lir {

struct InnerLoop : CountedLoop {
  // An iteration, over the item's registers. Its block 0 defines those that come from outside.
  Function iteration;
  std::optional<Function> dry_run;  // If its exits had to be split off: see lir/dry_run.h.
  int lanes = 0;                    // The back end's to choose.
};

// In order, and none within another. `item` is as lir/lower/lower.h makes it for the CPU.
std::vector<InnerLoop> FindLoopsForLanes(const Function& item);

// The result is again one item, though some of its registers have lanes.
Function RunLoopsInLanes(const Function& item, const std::vector<InnerLoop>& loops);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_INNER_LANES_H_

// Turns the code for one work item into a loop over a span of items, several at a time.
//
// The loop has up to three bodies. The fast one takes whole vectors, so that it needs a mask only
// where the items themselves part ways; it speculates, and has no exits but for checks after a
// store. What it cannot take goes to the general one: the end of the span, and a vector that meets
// an edge or is about to leave the kernel.
//
// The third is for a loop that some items stay in far longer than others. It gives new items to the
// lanes that have left, while the others wait at the loop's header. Its lanes then share no index
// or counter, so it takes over only when the fast body has found many lanes idle, and for as long
// as some are waiting.
//
// In the result, a register with several lanes has a value for each, and a condition of that sort
// is a mask. A register with one lane is uniform or has a stride. The inputs of arithmetic have as
// many lanes as its result. An access touches several elements if its value has several lanes; its
// base and index can be of any sort, and in[3] is the mask of the lanes that make it, or absent for
// all. That goes for an atomic add too, which is then made for one lane after another.

#ifndef SUNDA_LIR_LANES_H_
#define SUNDA_LIR_LANES_H_

#include <optional>

#include "lir/lir.h"

namespace sunda::lir {

struct Refill {
  BlockId header = kNoBlock;  // Of an outermost loop; none if there is to be no third body.
  int sparse_lanes = 0;       // With fewer running in that loop, the fast body is the slower.
};

struct LanePlan {
  int widest = 1;     // What the item was lowered for.
  int narrowest = 1;  // Of a general body beside a fast one: 1 or 8.
  Refill refill;
};

// `item` is as lir/lower/lower.h makes it for the CPU. It is run once, with no loop, if
// `dimensions` is 0. Control flow that is too tangled for lanes gives nothing; with one lane there
// is always a result.
std::optional<Function> RunInLanes(const Function& item, int dimensions, const LanePlan& plan);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LANES_H_

// Puts a loop that makes several trips at a time in front of a counted loop, which does the rest.
//
// An access that moves by a constant from trip to trip keeps the first trip's index, and has the
// difference in its offset. That saves the index's arithmetic, and shows a back end that the trips'
// elements lie side by side.

#ifndef SUNDA_LIR_UNROLL_H_
#define SUNDA_LIR_UNROLL_H_

#include <span>
#include <vector>

#include "lir/lir.h"
#include "lir/loops.h"
#include "lir/stride.h"

namespace sunda::lir {

// Its body is one block, so each trip makes every access.
struct StraightLoop : CountedLoop {
  std::vector<Stride> advances;
};

// For each instruction after the header, but the last: of an access, how many elements it moves in
// a trip. `strides` is by register, and is left as it was found: all 0.
std::vector<Stride> FindAdvances(const Function& item, const CountedLoop& loop,
                                 std::vector<Stride>& strides);

// In order. `item` is as lir/lower/lower.h makes it.
std::vector<StraightLoop> FindStraightLoops(const Function& item, size_t max_instructions);

// The result has the same form, and starts with the same registers. It has dead code.
Function Unroll(const Function& item, std::span<const StraightLoop> loops, int trips);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_UNROLL_H_

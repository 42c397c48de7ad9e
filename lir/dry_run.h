// Splits an iteration in two: a dry run that has its exits and no stores, and the rest, which has
// no exits. So a vector of iterations can still be given up, though a check follows a store, as in
// `c[i][j] += a[i][k] * b[k][j]`.

#ifndef SUNDA_LIR_DRY_RUN_H_
#define SUNDA_LIR_DRY_RUN_H_

#include <optional>

#include "lir/lir.h"

namespace sunda::lir {

// Returns the dry run, and leaves the rest in `iteration`, which is as InnerLoop has it. Declines
// unless both are sure to take the same branches. `heap` has the address of the launch heap.
std::optional<Function> SplitOffDryRun(Function& iteration, Reg heap);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_DRY_RUN_H_

// Lowers an optimized graph to LIR for one work item, and works out its interface to the runtime.
//
// Launch-invariant nodes become parameters. Block 0 reads those and computes whatever else is the
// same for all the items of one thread. Exits become cold blocks at the end, which write an exit
// record.

#ifndef SUNDA_LIR_LOWER_LOWER_H_
#define SUNDA_LIR_LOWER_LOWER_H_

#include "abi/kernel_interface.h"
#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "lir/lir.h"
#include "phases/launch/prologue_builder.h"

namespace sunda::lir {

// What CUDA allows, and so what every target is held to.
inline constexpr uint32_t kMaxParameterBytes = 4096;

struct LoweringOptions {
  int dimensions = 0;
  // On a GPU the function is the whole kernel: it finds its item and tests it against the range.
  // Otherwise ItemIndex is x itself, and lir/lanes.h adds the loop over it.
  bool is_gpu = false;
  int lanes = 1;
};

struct LoweredKernel {
  Function function;
  KernelInterface interface;
};

absl::StatusOr<LoweredKernel> Lower(const StructuredGraph& graph, const LoweringOptions& options,
                                    PrologueBuilder& prologue);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_LOWER_H_

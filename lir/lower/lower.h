// Lowers an optimized graph to LIR, and works out its interface to the runtime.
//
// Launch-invariant nodes become parameters, which block 0 reads. Guards branch to cold blocks at
// the end, which write an exit record.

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
  // On a GPU the graph is one item, which the function finds and tests against the range.
  bool is_gpu = false;
  int lanes = 1;  // The most that a RecordExit has.
};

struct LoweredKernel {
  Function function;
  KernelInterface interface;
};

absl::StatusOr<LoweredKernel> Lower(const StructuredGraph& graph, const LoweringOptions& options,
                                    PrologueBuilder& prologue);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_LOWER_H_

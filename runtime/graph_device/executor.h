// Runs a compiled graph node by node, in the order of its Schedule, as a kernel would run.
//
// It is stricter than a machine, so that a wrong phase shows at once:
//  - Each running lane's access must be within its array, or within the launch heap. An address
//    remembers which of them it was derived from.
//  - An Undefined, a masked load's idle lanes and fresh scratch memory hold junk, never just zeros.
//  - An item may deoptimize only once, and only in its own span.
//  - Spans have an odd length, so they end in the middle of a vector and start there too.

#ifndef SUNDA_RUNTIME_GRAPH_DEVICE_EXECUTOR_H_
#define SUNDA_RUNTIME_GRAPH_DEVICE_EXECUTOR_H_

#include "absl/status/status.h"
#include "runtime/graph_device/graph_code.h"
#include "runtime/launch/job.h"

namespace sunda {

// Does all of Kernel::Run, on the calling thread. A broken rule gives kDataLoss, and the message
// names the node's position and the lane.
absl::Status Execute(const GraphCode& code, Job& job);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GRAPH_DEVICE_EXECUTOR_H_

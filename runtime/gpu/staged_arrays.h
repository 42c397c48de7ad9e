// Runs a job whose arrays are not pinned on a GPU. They are copied there and back through one
// StagedBuffer for each thing that a kernel may do to them.

#ifndef SUNDA_RUNTIME_GPU_STAGED_ARRAYS_H_
#define SUNDA_RUNTIME_GPU_STAGED_ARRAYS_H_

#include "absl/status/status.h"
#include "runtime/gpu/grids.h"
#include "runtime/launch/job.h"

namespace sunda {

// Does all of Kernel::Run. It refuses arrays that share memory, which those of a host that moves
// them never do.
absl::Status RunGridsOnStagedArrays(Job& job, GridLauncher& launcher);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_STAGED_ARRAYS_H_

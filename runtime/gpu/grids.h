// Runs a Job on a GPU: what CUDA and HSA have in common.
//
// The items are cut, in index order, into boxes that fit both the GPU's grid and a save area with
// room for every item, and whose items' scratch memory fits a budget. Boxes run one after another
// for as long as the job says. The launch heap goes to the GPU before the first and comes back
// after the last; of scratch memory, only the blocks that the items that deoptimized need come
// back.

#ifndef SUNDA_RUNTIME_GPU_GRIDS_H_
#define SUNDA_RUNTIME_GPU_GRIDS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "runtime/launch/job.h"

namespace sunda {

// A GPU and a kernel on it, for the length of one Job.
class GridLauncher {
 public:
  virtual ~GridLauncher() = default;

  // Device memory, aligned to 16 bytes or more, that lasts as long as the launcher.
  virtual absl::StatusOr<uint64_t> Allocate(size_t bytes) = 0;
  virtual absl::Status Write(uint64_t to, const void* from, size_t bytes) = 0;
  virtual absl::Status Read(void* to, uint64_t from, size_t bytes) = 0;

  // The most threads that a grid may have in each dimension, and in all.
  virtual Extent max_size() const = 0;
  virtual uint64_t max_threads() const { return UINT64_MAX; }
  // Runs at least `size` threads, whose global ids start at zero, and waits for them. An error is
  // kDataLoss if they may have started.
  virtual absl::Status Dispatch(const Extent& size, std::span<const std::byte> parameters) = 0;
};

// Does all of Kernel::Run but moving arrays. An error is kDataLoss if a grid may have started.
absl::Status RunGrids(Job& job, GridLauncher& launcher);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_GRIDS_H_

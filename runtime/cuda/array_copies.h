// A job's arrays in a GPU's own memory.
//
// Arrays that overlap form one region, which has one buffer. Only what the kernel wrote may be
// written back, since other threads may be writing the rest. So a written region is uploaded from a
// snapshot, and the elements that differ from it afterwards are stored. An array of which every
// element is sure to be written needs no snapshot, nor an upload unless it is also read.

#ifndef SUNDA_RUNTIME_CUDA_ARRAY_COPIES_H_
#define SUNDA_RUNTIME_CUDA_ARRAY_COPIES_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "runtime/grids.h"
#include "runtime/job.h"

namespace sunda::cuda {

class ArrayCopies {
 public:
  ArrayCopies(Job& job, GridLauncher& gpu) : job_(job), gpu_(gpu) {}

  // Before the job runs. Sets each ArrayUse::copy.
  absl::Status Upload();
  // After it has run. An error may leave the host's arrays partly written.
  absl::Status WriteBack();

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  struct Region {
    std::byte* host;
    size_t bytes;
    std::vector<size_t> arrays;  // In LaunchHeap::arrays().
    uint64_t device = 0;

    bool reads = false;
    // The smallest element that the kernel may write; 0 if it only reads.
    size_t written_element_bytes = 0;
    bool is_all_written = false;  // Provided that no item leaves.
    std::unique_ptr<std::byte[], Free> snapshot;
  };

  void FindRegions();
  absl::Status UploadRegion(Region& region);
  absl::Status WriteBackChanges(const Region& region);

  Job& job_;
  GridLauncher& gpu_;
  std::vector<Region> regions_;
};

}  // namespace sunda::cuda

#endif  // SUNDA_RUNTIME_CUDA_ARRAY_COPIES_H_

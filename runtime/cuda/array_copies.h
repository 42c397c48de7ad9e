// A job's pinned arrays in a GPU's own memory.
//
// Arrays that overlap form one region, which has one buffer. Only what the kernel wrote may be
// written back, since other threads may be writing the rest. So a written region is uploaded from a
// snapshot, and the elements that differ from it afterwards are stored. An array of which every
// element is sure to be written needs no snapshot, nor an upload unless it is also read. Where
// the kernel only adds, the differences are added, atomically.
//
// If there are many small regions they share one buffer, one snapshot and one copy each way.

#ifndef SUNDA_RUNTIME_CUDA_ARRAY_COPIES_H_
#define SUNDA_RUNTIME_CUDA_ARRAY_COPIES_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/gpu/grids.h"
#include "runtime/launch/job.h"

namespace sunda::cuda {

class ArrayCopies {
 public:
  ArrayCopies(Job& job, GridLauncher& gpu) : job_(job), gpu_(gpu) {}

  // Before the job runs. Sets each ArrayUse::copy.
  absl::Status Upload();
  // After it has run.
  absl::Status WriteBack();
  // Whether any of the host's elements may have changed.
  bool has_written_back() const { return has_written_back_; }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  using Snapshot = std::unique_ptr<std::byte[], Free>;

  struct Region {
    std::byte* host;
    size_t bytes;
    size_t first_array;  // In `by_address_`.
    size_t array_count = 0;
    uint64_t device = 0;

    bool reads = false;
    bool only_adds = true;
    // The smallest element that the kernel may write; 0 if it only reads.
    uint8_t written_element_bytes = 0;
    bool is_all_written = false;  // Provided that every item runs, and none leaves.
    Snapshot snapshot;
  };

  void FindRegions();
  void Place(Region& region, uint64_t address);
  absl::Status UploadRegion(Region& region);
  absl::Status UploadPacked();
  absl::Status WriteBackRegion(const Region& region);
  absl::Status WriteBackPacked();
  absl::Status Write(uint64_t to, const void* from, size_t bytes);
  absl::Status Read(void* to, uint64_t from, size_t bytes);
  static absl::StatusOr<Snapshot> NewSnapshot(size_t bytes);

  Job& job_;
  GridLauncher& gpu_;
  std::vector<uint32_t> by_address_;  // Indices into LaunchHeap::arrays().
  std::vector<Region> regions_;
  bool has_written_back_ = false;

  std::vector<Region> packed_;  // Those that are written come first.
  Snapshot packed_snapshot_;
  uint64_t packed_device_ = 0;
  size_t packed_written_bytes_ = 0;
};

}  // namespace sunda::cuda

#endif  // SUNDA_RUNTIME_CUDA_ARRAY_COPIES_H_

// Copies a job's arrays to a GPU's own memory and back, whether or not they stay pinned meanwhile.
//
// Only what the kernel wrote may be written back, since other threads may be writing the rest. So
// an array is copied according to what the kernel may do to it, and the arrays that are alike in
// that share a StagedBuffer. A large array that stays pinned gets a buffer of its own.
//
// Pinned arrays that overlap are copied as one. If they are not pinned they are refused; those of a
// host that moves its arrays never overlap.

#ifndef SUNDA_RUNTIME_GPU_ARRAY_COPIES_H_
#define SUNDA_RUNTIME_GPU_ARRAY_COPIES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/gpu/grids.h"
#include "runtime/gpu/staged_buffer.h"
#include "runtime/launch/job.h"

namespace sunda {

class ArrayCopies {
 public:
  ArrayCopies(Job& job, GridLauncher& gpu)
      : job_(job), gpu_(gpu), pinner_(job.is_pinned ? nullptr : job.host) {}

  // Before the job runs. Sets each ArrayUse::copy.
  absl::Status Upload();
  // After it has run.
  absl::Status WriteBack();
  // Whether any of the host's elements may have changed.
  bool has_written_back() const;

 private:
  // What the kernel may do to an array.
  enum Use : uint8_t {
    kFills,  // It writes every element, and reads none.
    kReadsAndFills,
    kFillsUnlessExits,
    kChanges,
    kAdds,
    kReads,
    kUseCount,
  };

  // An array that is not resident.
  struct Located {
    uint32_t index;  // In LaunchHeap::arrays().
    uintptr_t begin;
    uintptr_t end;
    size_t buffer = 0;
  };

  struct Buffer {
    Use use;
    StagedBuffer staged;
    uint64_t address = 0;
  };

  absl::StatusOr<std::vector<Located>> Locate();
  size_t CountOverlapping(std::span<const Located> sorted) const;
  Use UseOf(uint32_t index) const;
  size_t BufferFor(Use use, size_t bytes);
  void Place(std::span<Located> overlapping);

  Job& job_;
  GridLauncher& gpu_;
  Host* const pinner_;  // Null if the arrays stay pinned.
  std::vector<Buffer> buffers_;
  size_t shared_buffers_[kUseCount] = {};  // For each use: one more than its index, if it exists.
};

// Does all of Kernel::Run, for a device that does not use the host's arrays in place.
absl::Status RunGridsOnCopies(Job& job, GridLauncher& launcher);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_ARRAY_COPIES_H_

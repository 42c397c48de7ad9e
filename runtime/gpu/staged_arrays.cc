#include "runtime/gpu/staged_arrays.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "base/status.h"
#include "runtime/gpu/staged_buffer.h"

namespace sunda {
namespace {

// A snapshot on the GPU costs a second copy each way, and one on the host costs its memory.
constexpr size_t kMaxHostSnapshotBytes = size_t{32} << 20;

uintptr_t AddressOf(const PinnedArray& array) { return std::bit_cast<uintptr_t>(array.elements); }

class StagedArrays {
 public:
  StagedArrays(Job& job, GridLauncher& gpu);

  absl::Status Upload();
  absl::Status WriteBack();
  bool has_written_back() const;

 private:
  // In the order in which they are written back.
  enum Use : uint8_t { kFilled, kReadAndFilled, kChanged, kAddedTo, kRead, kUseCount };

  absl::Status Survey();
  Use UseOf(size_t index) const;

  Job& job_;
  GridLauncher& gpu_;
  std::array<StagedBuffer, kUseCount> buffers_;
  std::array<uint64_t, kUseCount> addresses_ = {};
};

StagedArrays::StagedArrays(Job& job, GridLauncher& gpu) : job_(job), gpu_(gpu) {
  for (const Use use : {kChanged, kAddedTo}) {
    buffers_[use] = StagedBuffer::WithSnapshot(kMaxHostSnapshotBytes);
  }
}

// Only pinning tells which arrays are resident, and where the others are.
absl::Status StagedArrays::Survey() {
  const std::span<PinnedArray> arrays = job_.heap.arrays();
  std::vector<PinnedArray> at_home;
  for (size_t first = 0; first < arrays.size(); first += StagedBuffer::kPieceArrays) {
    const std::span<PinnedArray> batch =
        arrays.subspan(first, std::min(StagedBuffer::kPieceArrays, arrays.size() - first));
    std::vector<PinnedArray> pinned(batch.begin(), batch.end());
    for (PinnedArray& array : pinned) {
      array.writes = array.only_adds = false;
      array.end = 0;
    }
    SUNDA_RETURN_IF_ERROR(job_.host->Pin(pinned));
    job_.host->Unpin(pinned);
    for (size_t i = 0; i < batch.size(); ++i) batch[i].resident = pinned[i].resident;
    std::ranges::copy_if(pinned, std::back_inserter(at_home),
                         [](const PinnedArray& array) { return array.resident == 0; });
  }

  // Arrays may have moved between batches, so the host has the last word.
  std::ranges::sort(at_home, {}, AddressOf);
  const auto overlap = [&](const PinnedArray& a, const PinnedArray& b) {
    return AddressOf(b) < AddressOf(a) + a.bytes() && job_.host->Overlap(a.array, b.array);
  };
  if (std::ranges::adjacent_find(at_home, overlap) == at_home.end()) return absl::OkStatus();
  return absl::UnimplementedError(
      "cannot offload: arrays that share memory must stay pinned on a GPU\n"
      "  launch without max_pin_time");
}

StagedArrays::Use StagedArrays::UseOf(size_t index) const {
  const PinnedArray& array = job_.heap.arrays()[index];
  const ArrayUse& use = job_.heap.uses()[index];
  if (!array.writes) return kRead;
  if (array.only_adds) return kAddedTo;
  if (!CoversArray(job_, index) || job_.kernel.record_bytes != 0) return kChanged;
  return use.reads ? kReadAndFilled : kFilled;
}

absl::Status StagedArrays::Upload() {
  SUNDA_RETURN_IF_ERROR(Survey());
  const std::span<const PinnedArray> arrays = job_.heap.arrays();
  const std::span<ArrayUse> uses = job_.heap.uses();
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].resident == 0) uses[i].copy = buffers_[UseOf(i)].Add(arrays[i]);
  }
  for (size_t use = 0; use < kUseCount; ++use) {
    if (buffers_[use].device_bytes() == 0) continue;
    SUNDA_ASSIGN_OR_RETURN(addresses_[use], gpu_.Allocate(buffers_[use].device_bytes()));
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].resident == 0) uses[i].copy += addresses_[UseOf(i)];
  }
  for (const Use use : {kReadAndFilled, kChanged, kAddedTo, kRead}) {
    const auto write = [&](std::span<const std::byte> from, size_t offset) {
      return gpu_.Write(addresses_[use] + offset, from.data(), from.size());
    };
    SUNDA_RETURN_IF_ERROR(buffers_[use].Upload(*job_.host, write));
    job_.array_bytes_to_device += buffers_[use].array_bytes();
  }
  return absl::OkStatus();
}

absl::Status StagedArrays::WriteBack() {
  for (size_t use = 0; use < kRead; ++use) {
    const auto read = [&](std::span<std::byte> to, size_t offset) {
      return gpu_.Read(to.data(), addresses_[use] + offset, to.size());
    };
    SUNDA_RETURN_IF_ERROR(buffers_[use].WriteBack(*job_.host, read));
    job_.array_bytes_from_device += buffers_[use].array_bytes();
  }
  return absl::OkStatus();
}

bool StagedArrays::has_written_back() const {
  return std::ranges::any_of(buffers_, &StagedBuffer::has_written_back);
}

}  // namespace

absl::Status RunGridsOnStagedArrays(Job& job, GridLauncher& launcher) {
  absl::Status status = RunGridsOnCopies<StagedArrays>(job, launcher);
  if (!status.ok() && !absl::IsDataLoss(status)) return status;
  // Unpinning is how the host learns that a resident array may have been written.
  std::vector<PinnedArray> written;
  std::ranges::copy_if(
      job.heap.arrays(), std::back_inserter(written),
      [](const PinnedArray& array) { return array.writes && array.resident != 0; });
  if (written.empty()) return status;
  if (const absl::Status pinning = job.host->Pin(written); !pinning.ok()) {
    return absl::DataLossError(pinning.message());
  }
  job.host->Unpin(written);
  return status;
}

}  // namespace sunda

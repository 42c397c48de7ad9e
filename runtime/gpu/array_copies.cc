#include "runtime/gpu/array_copies.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "base/status.h"

namespace sunda {
namespace {

// For less than this, a buffer and a copy of its own cost more than packing it does.
constexpr size_t kMaxPackedBytes = size_t{64} << 10;
// A snapshot on the GPU costs a second copy each way, and one on the host costs its memory.
constexpr size_t kMaxHostSnapshotBytes = size_t{32} << 20;

// Whether the job writes every element of that one of its arrays, if all items run and none
// deoptimizes.
bool CoversArray(const Job& job, size_t index) {
  return job.heap.uses()[index].writes_every_item && job.first == 0 &&
         std::cmp_equal(job.end, job.heap.arrays()[index].length);
}

bool IsWrittenInPlace(const PinnedArray& array) { return array.writes && array.resident != 0; }

// Unpinning is how the host learns that a resident array may have been written.
absl::Status ReportWritesInPlace(Job& job) {
  std::vector<PinnedArray> written;
  std::ranges::copy_if(job.heap.arrays(), std::back_inserter(written), IsWrittenInPlace);
  if (written.empty()) return absl::OkStatus();
  SUNDA_RETURN_IF_ERROR(job.host->Pin(written));
  job.host->Unpin(written);
  return absl::OkStatus();
}

}  // namespace

// In the order of their addresses. Only pinning tells which arrays are resident, and where the
// others are.
absl::StatusOr<std::vector<ArrayCopies::Located>> ArrayCopies::Locate() {
  const std::span<PinnedArray> arrays = job_.heap.arrays();
  std::vector<Located> located;
  for (size_t first = 0; first < arrays.size(); first += StagedBuffer::kPieceArrays) {
    const std::span<PinnedArray> batch =
        arrays.subspan(first, std::min(StagedBuffer::kPieceArrays, arrays.size() - first));
    std::vector<PinnedArray> pinned(batch.begin(), batch.end());
    if (pinner_ != nullptr) {
      for (PinnedArray& array : pinned) {
        array.writes = array.only_adds = false;
        array.end = 0;
      }
      SUNDA_RETURN_IF_ERROR(pinner_->Pin(pinned));
      pinner_->Unpin(pinned);
    }
    for (size_t i = 0; i < batch.size(); ++i) {
      batch[i].resident = pinned[i].resident;
      if (batch[i].resident != 0) continue;
      const auto begin = std::bit_cast<uintptr_t>(pinned[i].elements);
      located.push_back({static_cast<uint32_t>(first + i), begin, begin + batch[i].bytes()});
    }
  }
  std::ranges::sort(located, {}, &Located::begin);
  return located;
}

// How many of the first arrays form a chain of overlaps.
size_t ArrayCopies::CountOverlapping(std::span<const Located> sorted) const {
  const auto handle = [&](size_t i) { return job_.heap.arrays()[sorted[i].index].array; };
  size_t count = 1;
  for (uintptr_t end = sorted[0].end; count < sorted.size() && sorted[count].begin < end; ++count) {
    // Arrays that are not pinned may have moved between batches, so the host has the last word.
    if (pinner_ != nullptr && !pinner_->Overlap(handle(count - 1), handle(count))) break;
    end = std::max(end, sorted[count].end);
  }
  return count;
}

ArrayCopies::Use ArrayCopies::UseOf(uint32_t index) const {
  const PinnedArray& array = job_.heap.arrays()[index];
  if (!array.writes) return kReads;
  if (array.only_adds) return kAdds;
  if (!CoversArray(job_, index)) return kChanges;
  if (job_.kernel.record_bytes != 0) return kFillsUnlessExits;
  return job_.heap.uses()[index].reads ? kReadsAndFills : kFills;
}

size_t ArrayCopies::BufferFor(Use use, size_t bytes) {
  const bool is_shared = pinner_ != nullptr || bytes <= kMaxPackedBytes;
  if (is_shared && shared_buffers_[use] != 0) return shared_buffers_[use] - 1;
  buffers_.push_back(
      {use,
       StagedBuffer(
           {.has_snapshot = use == kFillsUnlessExits || use == kChanges || use == kAdds,
            .max_host_snapshot_bytes = pinner_ != nullptr ? kMaxHostSnapshotBytes : SIZE_MAX})});
  if (is_shared) shared_buffers_[use] = buffers_.size();
  return buffers_.size() - 1;
}

// Leaves each ArrayUse::copy as an offset in its buffer.
void ArrayCopies::Place(std::span<Located> overlapping) {
  const std::span<const PinnedArray> arrays = job_.heap.arrays();
  const Located first = overlapping[0];
  const size_t bytes = std::ranges::max(overlapping, {}, &Located::end).end - first.begin;
  PinnedArray whole = arrays[first.index];
  Use use = UseOf(first.index);
  if (overlapping.size() > 1) {
    // Changes are found in the smallest element that may be written.
    whole.writes = false;
    for (const Located& part : overlapping) {
      const PinnedArray& array = arrays[part.index];
      if (!array.writes) continue;
      const int growth = whole.writes ? SizeOf(array.element) - SizeOf(whole.element) : 0;
      whole.only_adds = array.only_adds && (!whole.writes || (whole.only_adds && growth == 0));
      if (growth <= 0) whole.element = array.element;
      whole.writes = true;
    }
    use = whole.writes ? kChanges : kReads;
  }
  const size_t buffer = BufferFor(use, bytes);
  StagedBuffer& staged = buffers_[buffer].staged;
  const size_t offset =
      overlapping.size() > 1 ? staged.AddOverlapping(whole, bytes) : staged.Add(whole);
  for (Located& part : overlapping) {
    part.buffer = buffer;
    job_.heap.uses()[part.index].copy = offset + (part.begin - first.begin);
  }
}

absl::Status ArrayCopies::Upload() {
  SUNDA_ASSIGN_OR_RETURN(std::vector<Located> located, Locate());
  for (std::span rest = located; !rest.empty();) {
    const size_t count = CountOverlapping(rest);
    if (count > 1 && pinner_ != nullptr) {
      return absl::UnimplementedError(
          "cannot offload: arrays that share memory must stay pinned on a GPU\n"
          "  launch without max_pin_time");
    }
    Place(rest.first(count));
    rest = rest.subspan(count);
  }
  for (Buffer& buffer : buffers_) {
    SUNDA_ASSIGN_OR_RETURN(buffer.address, gpu_.Allocate(buffer.staged.device_bytes()));
  }
  for (const Located& array : located) {
    job_.heap.uses()[array.index].copy += buffers_[array.buffer].address;
  }
  for (Buffer& buffer : buffers_) {
    if (buffer.use == kFills) continue;
    const auto write = [&](std::span<const std::byte> from, size_t offset) {
      return gpu_.Write(buffer.address + offset, from.data(), from.size());
    };
    SUNDA_RETURN_IF_ERROR(buffer.staged.Upload(pinner_, write));
    job_.array_bytes_to_device += buffer.staged.array_bytes();
  }
  return absl::OkStatus();
}

absl::Status ArrayCopies::WriteBack() {
  const bool has_run_all = job_.next == job_.end && job_.exits.count() == 0;
  for (Buffer& buffer : buffers_) {
    if (buffer.use == kReads) continue;
    if (buffer.use == kFillsUnlessExits && has_run_all) buffer.staged.DropSnapshot();
    const auto read = [&](std::span<std::byte> to, size_t offset) {
      return gpu_.Read(to.data(), buffer.address + offset, to.size());
    };
    SUNDA_RETURN_IF_ERROR(buffer.staged.WriteBack(pinner_, read));
    job_.array_bytes_from_device += buffer.staged.array_bytes();
  }
  return absl::OkStatus();
}

bool ArrayCopies::has_written_back() const {
  return std::ranges::any_of(buffers_,
                             [](const Buffer& buffer) { return buffer.staged.has_written_back(); });
}

absl::Status RunGridsOnCopies(Job& job, GridLauncher& launcher) {
  // An array that is sure to be filled gets no snapshot, so its job cannot stop half way.
  for (size_t i = 0; i < job.heap.arrays().size() && job.kernel.record_bytes == 0; ++i) {
    if (CoversArray(job, i)) job.deadline.reset();
  }
  ArrayCopies copies(job, launcher);
  SUNDA_RETURN_IF_ERROR(copies.Upload());
  absl::Status status = RunGrids(job, launcher);
  if (!status.ok() && !absl::IsDataLoss(status)) return status;
  if (status.ok()) status = copies.WriteBack();
  if (!job.is_pinned) status.Update(ReportWritesInPlace(job));
  if (status.ok()) return status;
  // Until it is copied back, what a kernel did to copies is no effect.
  return copies.has_written_back() || std::ranges::any_of(job.heap.arrays(), IsWrittenInPlace)
             ? absl::DataLossError(status.message())
             : absl::InternalError(status.message());
}

}  // namespace sunda

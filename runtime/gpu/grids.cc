#include "runtime/gpu/grids.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "abi/launch.h"
#include "base/check.h"
#include "base/status.h"
#include "runtime/support/stopwatch.h"

namespace sunda {
namespace {

// Room for some millions of items, which is enough to hide the wait between two grids.
constexpr uint64_t kMaxSaveAreaBytes = uint64_t{128} << 20;
constexpr uint32_t kMaxScratchBytes = 512 << 20;
// A copy from a GPU takes about as long to start as to move this much.
constexpr uint32_t kScratchBlockBytes = 64 << 10;

// The size of the largest box at `begin` whose items are consecutive: part of a row, whole rows, or
// whole planes.
Extent BoxAt(const Extent& begin, const Extent& extent, const Extent& max_size, uint64_t items) {
  Extent size = {1, 1, 1};
  for (size_t d = 0; d < size.size(); ++d) {
    const uint64_t room = std::min(extent[d] - begin[d], max_size[d]);
    size[d] = static_cast<int32_t>(std::min(room, items));
    if (size[d] != extent[d]) break;
    items /= extent[d];
  }
  return size;
}

class GridRunner {
 public:
  GridRunner(Job& job, GridLauncher& launcher)
      : job_(job), gpu_(launcher), records_(job.heap.records()) {}

  absl::Status Run() {
    SUNDA_RETURN_IF_ERROR(Prepare());
    while (job_.should_continue()) SUNDA_RETURN_IF_ERROR(RunGrid());
    if (records_ == nullptr) return absl::OkStatus();
    if (!records_->watches.empty()) SUNDA_RETURN_IF_ERROR(Download(0, records_->arena_begin));
    return Download(records_->arena_begin,
                    std::min(job_.heap.arena_used(), job_.heap.arena_bytes()));
  }

 private:
  absl::Status Prepare() {
    const uint32_t record_bytes = job_.kernel.record_bytes;
    capacity_ = std::min(job_.end - job_.next, gpu_.max_threads());
    if (record_bytes != 0) capacity_ = std::min(capacity_, kMaxSaveAreaBytes / record_bytes);
    if (job_.scratch_bytes != 0) {
      const uint64_t budget = std::min(kMaxScratchBytes, job_.heap.scratch_room());
      capacity_ = std::clamp<uint64_t>(budget / job_.scratch_bytes, 1, capacity_);
    }
    if (records_ != nullptr) {
      header_.scratch_bytes = job_.scratch_bytes;
      SUNDA_ASSIGN_OR_RETURN(header_.scratch,
                             job_.heap.ReserveScratch(capacity_ * job_.scratch_bytes));
      SUNDA_ASSIGN_OR_RETURN(header_.heap, gpu_.Allocate(records_->image.size()));
    }
    job_.heap.Pack(job_.kernel, job_.steps, header_.heap);
    if (records_ != nullptr) {
      SUNDA_RETURN_IF_ERROR(gpu_.Write(header_.heap, records_->image.at(0), records_->arena_begin));
    }
    SUNDA_ASSIGN_OR_RETURN(header_.save_area,
                           gpu_.Allocate(sizeof(SaveAreaHeader) + capacity_ * record_bytes));
    return record_bytes == 0 ? absl::OkStatus() : ClearSaveArea();
  }

  absl::Status ClearSaveArea() {
    const SaveAreaHeader empty = {};
    return gpu_.Write(header_.save_area, &empty, sizeof(empty));
  }

  absl::Status RunGrid() {
    const Extent begin = IndexOf(job_.extent, job_.next);
    const Extent size =
        BoxAt(begin, job_.extent, gpu_.max_size(), std::min(capacity_, job_.TakeSliceLimit()));
    uint64_t items = 1;
    for (size_t d = 0; d < size.size(); ++d) {
      header_.begin[d] = begin[d];
      header_.end[d] = begin[d] + size[d];
      items *= size[d];
    }
    std::memcpy(job_.heap.parameters().data(), &header_, sizeof(header_));
    {
      const Stopwatch stopwatch(job_.kernel_time);
      SUNDA_RETURN_IF_ERROR(gpu_.Dispatch(size, job_.heap.parameters()));
    }
    job_.next += items;
    if (job_.heap.arena_bytes() != 0) SUNDA_RETURN_IF_ERROR(Download(0, sizeof(HeapHeader)));
    if (job_.kernel.record_bytes == 0 && job_.dimensions != 0) return absl::OkStatus();
    return ReadSaveArea(items);
  }

  absl::Status ReadSaveArea(uint64_t items) {
    SaveAreaHeader header;
    SUNDA_RETURN_IF_ERROR(gpu_.Read(&header, header_.save_area, sizeof(header)));
    job_.result = header.result;
    if (job_.kernel.record_bytes == 0 || header.record_count == 0) return absl::OkStatus();
    SUNDA_CHECK(header.record_count <= items);
    std::vector<std::byte> exits(size_t{header.record_count} * job_.kernel.record_bytes);
    SUNDA_RETURN_IF_ERROR(
        gpu_.Read(exits.data(), header_.save_area + sizeof(header), exits.size()));
    is_fetched_.assign(items * job_.scratch_bytes / kScratchBlockBytes + 1, false);
    SUNDA_RETURN_IF_ERROR(job_.exits.Add(job_, exits, [this](uint32_t offset, uint64_t bytes) {
      return FetchScratch(offset, bytes);
    }));
    return job_.should_continue() ? ClearSaveArea() : absl::OkStatus();
  }

  absl::Status FetchScratch(uint32_t offset, uint64_t bytes) {
    const uint64_t begin = offset - header_.scratch;
    for (uint64_t block = begin / kScratchBlockBytes; block * kScratchBlockBytes < begin + bytes;
         ++block) {
      SUNDA_CHECK(block < is_fetched_.size());
      if (is_fetched_[block]) continue;
      is_fetched_[block] = true;
      const auto start = static_cast<uint32_t>(header_.scratch + block * kScratchBlockBytes);
      SUNDA_RETURN_IF_ERROR(
          Download(start, std::min(kScratchBlockBytes, records_->image.size() - start)));
    }
    return absl::OkStatus();
  }

  absl::Status Download(uint32_t offset, uint64_t bytes) {
    if (bytes == 0) return absl::OkStatus();
    return gpu_.Read(records_->image.at(offset), header_.heap + offset, bytes);
  }

  Job& job_;
  GridLauncher& gpu_;
  const GatheredHeap* const records_;
  LaunchHeader header_ = {};
  uint64_t capacity_ = 0;         // The most items of a grid.
  std::vector<bool> is_fetched_;  // By block of scratch memory, since the last grid.
};

}  // namespace

absl::Status RunGrids(Job& job, GridLauncher& launcher) {
  const uint64_t first = job.next;
  absl::Status status = GridRunner(job, launcher).Run();
  return status.ok() || job.next == first ? status : absl::DataLossError(status.message());
}

}  // namespace sunda

#include "runtime/grids.h"

#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "base/status.h"
#include "lir/abi.h"

namespace sunda {
namespace {

// Room for some millions of items, which is enough to hide the wait between two grids.
constexpr uint64_t kMaxSaveAreaBytes = uint64_t{128} << 20;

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

absl::Status ReadSaveArea(Job& job, GridLauncher& launcher, uint64_t address, uint64_t items) {
  SaveAreaHeader header;
  SUNDA_RETURN_IF_ERROR(launcher.Read(&header, address, sizeof(header)));
  job.result = header.result;
  if (header.record_count == 0) return absl::OkStatus();
  SUNDA_CHECK(header.record_count <= items);
  job.records.resize(size_t{header.record_count} * job.kernel.record_bytes);
  return launcher.Read(job.records.data(), address + sizeof(header), job.records.size());
}

}  // namespace

absl::Status RunGrids(Job& job, GridLauncher& launcher) {
  const uint32_t record_bytes = job.kernel.record_bytes;
  uint64_t capacity = std::min(job.end - job.next, launcher.max_threads());
  if (record_bytes != 0) capacity = std::min(capacity, kMaxSaveAreaBytes / record_bytes);

  // The launch heap and the save area share an allocation, so that one copy sets both up.
  job.heap.Pack(job.kernel, job.steps);
  const std::span<const std::byte> heap = std::as_bytes(job.heap.records());
  std::vector<std::byte> image(heap.begin(), heap.end());
  image.resize(heap.size() + sizeof(SaveAreaHeader));
  LaunchHeader header = {};
  SUNDA_ASSIGN_OR_RETURN(header.heap, launcher.Allocate(image.size() + capacity * record_bytes));
  header.save_area = header.heap + heap.size();
  SUNDA_RETURN_IF_ERROR(launcher.Write(header.heap, image.data(), image.size()));

  // Only a launch of one item can be a plain call, which has a result.
  const bool reports = record_bytes != 0 || job.end == 1;
  while (job.should_continue()) {
    const Extent begin = IndexOf(job.extent, job.next);
    const Extent size =
        BoxAt(begin, job.extent, launcher.max_size(), std::min(capacity, job.TakeSliceLimit()));
    uint64_t items = 1;
    for (size_t d = 0; d < size.size(); ++d) {
      header.begin[d] = begin[d];
      header.end[d] = begin[d] + size[d];
      items *= size[d];
    }
    std::memcpy(job.heap.parameters().data(), &header, sizeof(header));
    SUNDA_RETURN_IF_ERROR(launcher.Dispatch(size, job.heap.parameters()));
    job.next += items;
    if (reports) SUNDA_RETURN_IF_ERROR(ReadSaveArea(job, launcher, header.save_area, items));
  }
  return absl::OkStatus();
}

}  // namespace sunda

#include "runtime/cuda/array_copies.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/gpu/changes.h"

namespace sunda::cuda {
namespace {

constexpr size_t kMaxElementBytes = 8;
constexpr size_t kDownloadBytes = size_t{4} << 20;  // At a time, so that it is compared in cache.
// For less than this, a buffer and a copy of its own cost more than packing it does.
constexpr size_t kMaxPackedBytes = size_t{64} << 10;
constexpr ptrdiff_t kMinPackedRegions = 8;

uintptr_t AddressOf(const void* pointer) { return std::bit_cast<uintptr_t>(pointer); }

}  // namespace

// Memory that is about to be filled. In small pages, the faults would cost more than that.
absl::StatusOr<ArrayCopies::Snapshot> ArrayCopies::NewSnapshot(size_t bytes) {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  Snapshot snapshot(static_cast<std::byte*>(std::malloc(bytes)));
  if (snapshot == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of host memory for a copy of ", bytes, " bytes"));
  }
  if (void* first_page = snapshot.get();
      std::align(kHugePageBytes, kHugePageBytes, first_page, bytes)) {
    madvise(first_page, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
  }
  return snapshot;
}

absl::Status ArrayCopies::Write(uint64_t to, const void* from, size_t bytes) {
  job_.array_bytes_to_device += bytes;
  return gpu_.Write(to, from, bytes);
}

absl::Status ArrayCopies::Read(void* to, uint64_t from, size_t bytes) {
  job_.array_bytes_from_device += bytes;
  return gpu_.Read(to, from, bytes);
}

void ArrayCopies::FindRegions() {
  const std::span<const PinnedArray> arrays = job_.heap.arrays();
  for (uint32_t index = 0; index < arrays.size(); ++index) {
    if (arrays[index].resident == 0) by_address_.push_back(index);
  }
  std::ranges::sort(by_address_, {},
                    [&](uint32_t index) { return AddressOf(arrays[index].elements); });

  for (size_t rank = 0; rank < by_address_.size(); ++rank) {
    const PinnedArray& array = arrays[by_address_[rank]];
    const ArrayUse& use = job_.heap.uses()[by_address_[rank]];
    const uintptr_t begin = AddressOf(array.elements);
    if (regions_.empty() || begin >= AddressOf(regions_.back().host) + regions_.back().bytes) {
      regions_.push_back({static_cast<std::byte*>(array.elements), 0, rank});
    }
    Region& region = regions_.back();
    region.bytes = std::max(region.bytes, begin + array.bytes() - AddressOf(region.host));
    ++region.array_count;
    region.reads |= use.reads;
    if (array.writes) {
      const auto size = static_cast<uint8_t>(SizeOf(array.element));
      const uint8_t others =
          region.written_element_bytes == 0 ? size : region.written_element_bytes;
      region.only_adds &= array.only_adds && size == others;
      region.written_element_bytes = std::min(size, others);
    }
    region.is_all_written = region.array_count == 1 && CoversArray(job_, by_address_[rank]);
  }
}

absl::Status ArrayCopies::Upload() {
  FindRegions();
  const auto is_large = [](const Region& region) { return region.bytes > kMaxPackedBytes; };
  const auto small = std::ranges::partition(regions_, is_large);
  if (std::ssize(small) >= kMinPackedRegions) {
    packed_.assign(std::move_iterator(small.begin()), std::move_iterator(small.end()));
    regions_.erase(small.begin(), small.end());
    SUNDA_RETURN_IF_ERROR(UploadPacked());
  }
  for (Region& region : regions_) SUNDA_RETURN_IF_ERROR(UploadRegion(region));
  return absl::OkStatus();
}

void ArrayCopies::Place(Region& region, uint64_t address) {
  region.device = address;
  for (const uint32_t index :
       std::span(by_address_).subspan(region.first_array, region.array_count)) {
    const uintptr_t offset = AddressOf(job_.heap.arrays()[index].elements) - AddressOf(region.host);
    job_.heap.uses()[index].copy = address + offset;
  }
}

absl::Status ArrayCopies::UploadRegion(Region& region) {
  // A later array may have wider elements than the first, and must stay aligned.
  const size_t padding = region.array_count > 1 ? AddressOf(region.host) % kMaxElementBytes : 0;
  SUNDA_ASSIGN_OR_RETURN(const uint64_t buffer, gpu_.Allocate(padding + region.bytes));
  Place(region, buffer + padding);

  const bool is_sure_to_be_written = region.is_all_written && job_.kernel.record_bytes == 0;
  if (is_sure_to_be_written && !region.reads) return absl::OkStatus();
  if (is_sure_to_be_written || region.written_element_bytes == 0) {
    return Write(region.device, region.host, region.bytes);
  }
  SUNDA_ASSIGN_OR_RETURN(region.snapshot, NewSnapshot(region.bytes));
  std::memcpy(region.snapshot.get(), region.host, region.bytes);
  return Write(region.device, region.snapshot.get(), region.bytes);
}

absl::Status ArrayCopies::UploadPacked() {
  const auto is_written = [](const Region& region) { return region.written_element_bytes != 0; };
  std::ranges::partition(packed_, is_written);
  size_t bytes = 0;
  for (Region& region : packed_) {
    region.device = bytes + (AddressOf(region.host) - bytes) % kMaxElementBytes;  // Aligned alike.
    bytes = region.device + region.bytes;
    if (is_written(region)) packed_written_bytes_ = bytes;
  }
  SUNDA_ASSIGN_OR_RETURN(packed_snapshot_, NewSnapshot(bytes));
  SUNDA_ASSIGN_OR_RETURN(packed_device_, gpu_.Allocate(bytes));
  for (Region& region : packed_) {
    std::memcpy(&packed_snapshot_[region.device], region.host, region.bytes);
    Place(region, packed_device_ + region.device);
  }
  return Write(packed_device_, packed_snapshot_.get(), bytes);
}

absl::Status ArrayCopies::WriteBack() {
  for (const Region& region : regions_) SUNDA_RETURN_IF_ERROR(WriteBackRegion(region));
  return packed_written_bytes_ == 0 ? absl::OkStatus() : WriteBackPacked();
}

absl::Status ArrayCopies::WriteBackRegion(const Region& region) {
  if (region.is_all_written && job_.next == job_.end && job_.exits.count() == 0) {
    has_written_back_ = true;
    return Read(region.host, region.device, region.bytes);
  }
  if (region.written_element_bytes == 0) return absl::OkStatus();
  const size_t size = region.written_element_bytes;
  const auto after =
      std::make_unique_for_overwrite<std::byte[]>(std::min(region.bytes, kDownloadBytes));
  for (size_t at = -AddressOf(region.host) % size; at < region.bytes; at += kDownloadBytes) {
    const size_t bytes = std::min(region.bytes - at, kDownloadBytes);
    SUNDA_RETURN_IF_ERROR(Read(after.get(), region.device + at, bytes));
    has_written_back_ = true;
    ApplyChanges(&region.snapshot[at], after.get(), region.host + at, bytes, size,
                 region.only_adds);
  }
  return absl::OkStatus();
}

absl::Status ArrayCopies::WriteBackPacked() {
  SUNDA_ASSIGN_OR_RETURN(const Snapshot after, NewSnapshot(packed_written_bytes_));
  SUNDA_RETURN_IF_ERROR(Read(after.get(), packed_device_, packed_written_bytes_));
  has_written_back_ = true;
  for (const Region& region : packed_) {
    if (region.written_element_bytes == 0) break;
    const size_t at = region.device - packed_device_;
    ApplyChanges(&packed_snapshot_[at], &after[at], region.host, region.bytes,
                 region.written_element_bytes, region.only_adds);
  }
  return absl::OkStatus();
}

}  // namespace sunda::cuda

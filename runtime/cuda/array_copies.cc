#include "runtime/cuda/array_copies.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/element_type.h"

namespace sunda::cuda {
namespace {

constexpr size_t kMaxElementBytes = 8;
constexpr size_t kDownloadBytes = size_t{4} << 20;  // At a time, so that it is compared in cache.

uintptr_t AddressOf(const void* pointer) { return std::bit_cast<uintptr_t>(pointer); }

// Memory that is about to be filled, or null. In small pages, the faults would cost more than that.
std::byte* AllocateSnapshot(size_t bytes) {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  void* const memory = std::malloc(bytes);
  void* first_page = memory;
  if (memory != nullptr && std::align(kHugePageBytes, kHugePageBytes, first_page, bytes)) {
    madvise(first_page, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
  }
  return static_cast<std::byte*>(memory);
}

template <typename T>
bool Differs(const std::byte* a, const std::byte* b) {
  return std::memcmp(a, b, sizeof(T)) != 0;
}

// Goes by blocks, which mostly have changed either entirely or not at all.
template <typename T>
void StoreChanges(const std::byte* before, const std::byte* after, std::byte* to, size_t bytes) {
  constexpr size_t kBlockBytes = 512;
  for (size_t begin = 0; begin < bytes; begin += kBlockBytes) {
    const size_t end = std::min(begin + kBlockBytes, bytes);
    if (std::memcmp(before + begin, after + begin, end - begin) == 0) continue;
    T unchanged = 0;
    for (size_t at = begin; at < end; at += sizeof(T)) {
      unchanged |= Differs<T>(before + at, after + at) ? 0 : 1;
    }
    if (unchanged == 0) {
      std::memcpy(to + begin, after + begin, end - begin);
      continue;
    }
    for (size_t at = begin; at < end; at += sizeof(T)) {
      if (Differs<T>(before + at, after + at)) std::memcpy(to + at, after + at, sizeof(T));
    }
  }
}

}  // namespace

void ArrayCopies::FindRegions() {
  const std::span<const PinnedArray> arrays = job_.heap.arrays();
  std::vector<size_t> by_address(arrays.size());
  std::iota(by_address.begin(), by_address.end(), 0);
  std::ranges::sort(by_address, {},
                    [&](size_t index) { return AddressOf(arrays[index].elements); });

  for (const size_t index : by_address) {
    const PinnedArray& array = arrays[index];
    const ArrayUse& use = job_.heap.uses()[index];
    const uintptr_t begin = AddressOf(array.elements);
    if (regions_.empty() || begin >= AddressOf(regions_.back().host) + regions_.back().bytes) {
      regions_.push_back({static_cast<std::byte*>(array.elements), 0});
    }
    Region& region = regions_.back();
    region.bytes = std::max(region.bytes, begin + array.bytes() - AddressOf(region.host));
    region.arrays.push_back(index);
    region.reads |= use.reads;
    const size_t size = SizeOf(array.element);
    if (array.writes &&
        (region.written_element_bytes == 0 || size < region.written_element_bytes)) {
      region.written_element_bytes = size;
    }
    region.is_all_written = region.arrays.size() == 1 && use.writes_every_item && job_.next == 0 &&
                            job_.end == static_cast<uint64_t>(array.length);
  }
}

absl::Status ArrayCopies::Upload() {
  FindRegions();
  for (Region& region : regions_) SUNDA_RETURN_IF_ERROR(UploadRegion(region));
  return absl::OkStatus();
}

absl::Status ArrayCopies::UploadRegion(Region& region) {
  // A later array may have wider elements than the first, and must stay aligned.
  const size_t padding = region.arrays.size() > 1 ? AddressOf(region.host) % kMaxElementBytes : 0;
  SUNDA_ASSIGN_OR_RETURN(const uint64_t buffer, gpu_.Allocate(padding + region.bytes));
  region.device = buffer + padding;
  for (const size_t index : region.arrays) {
    const uintptr_t offset = AddressOf(job_.heap.arrays()[index].elements) - AddressOf(region.host);
    job_.heap.uses()[index].copy = region.device + offset;
  }

  const bool is_sure_to_be_written = region.is_all_written && job_.kernel.record_bytes == 0;
  if (is_sure_to_be_written && !region.reads) return absl::OkStatus();
  if (is_sure_to_be_written || region.written_element_bytes == 0) {
    return gpu_.Write(region.device, region.host, region.bytes);
  }
  region.snapshot.reset(AllocateSnapshot(region.bytes));
  if (region.snapshot == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of host memory for a copy of ", region.bytes, " bytes"));
  }
  std::memcpy(region.snapshot.get(), region.host, region.bytes);
  return gpu_.Write(region.device, region.snapshot.get(), region.bytes);
}

absl::Status ArrayCopies::WriteBack() {
  for (const Region& region : regions_) {
    if (region.is_all_written && job_.records.empty()) {
      SUNDA_RETURN_IF_ERROR(gpu_.Read(region.host, region.device, region.bytes));
    } else if (region.written_element_bytes != 0) {
      SUNDA_RETURN_IF_ERROR(WriteBackChanges(region));
    }
  }
  return absl::OkStatus();
}

absl::Status ArrayCopies::WriteBackChanges(const Region& region) {
  // Whole elements only: a narrower array that is just read may stick out at either end.
  const size_t size = region.written_element_bytes;
  const size_t begin = -AddressOf(region.host) % size;
  const size_t end = region.bytes - (region.bytes - begin) % size;
  const auto after = std::make_unique_for_overwrite<std::byte[]>(std::min(end, kDownloadBytes));
  for (size_t at = begin; at < end; at += kDownloadBytes) {
    const size_t bytes = std::min(end - at, kDownloadBytes);
    SUNDA_RETURN_IF_ERROR(gpu_.Read(after.get(), region.device + at, bytes));
    WithElementType(size, [&]<typename T>(T) {
      StoreChanges<T>(&region.snapshot[at], after.get(), region.host + at, bytes);
    });
  }
  return absl::OkStatus();
}

}  // namespace sunda::cuda

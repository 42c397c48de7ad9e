#include "runtime/gpu/staged_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/gpu/changes.h"

namespace sunda {
namespace {

// No piece ends inside an element, and a warp's accesses of a large array fill whole lines.
constexpr size_t kMinAlignment = 16;
constexpr size_t kMaxAlignment = 256;
constexpr size_t kMaxElementBytes = 8;
// Of arrays that stay pinned. It is still compared in cache.
constexpr size_t kPinnedPieceBytes = size_t{4} << 20;

size_t RoundUp(size_t bytes, size_t alignment) { return (bytes + alignment - 1) & -alignment; }

// Memory that is about to be filled. In small pages, the faults would cost more than that.
absl::StatusOr<std::unique_ptr<std::byte[]>> NewBytes(size_t count) {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  std::unique_ptr<std::byte[]> bytes(new (std::nothrow) std::byte[count]);
  if (bytes == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of host memory for a copy of ", count, " bytes"));
  }
  if (void* first_page = bytes.get();
      std::align(kHugePageBytes, kHugePageBytes, first_page, count)) {
    madvise(first_page, count - count % kHugePageBytes, MADV_HUGEPAGE);
  }
  return bytes;
}

size_t MaxPieceBytes(const Host* host) {
  return host != nullptr ? StagedBuffer::kPieceBytes : kPinnedPieceBytes;
}

std::byte* ElementsOf(const PinnedArray& array) { return static_cast<std::byte*>(array.elements); }

}  // namespace

size_t StagedBuffer::Add(const PinnedArray& array) { return Append(array, array.bytes(), 0); }

size_t StagedBuffer::AddOverlapping(const PinnedArray& first, size_t bytes) {
  return Append(first, bytes, std::bit_cast<uintptr_t>(first.elements) % kMaxElementBytes);
}

size_t StagedBuffer::Append(const PinnedArray& array, size_t bytes, size_t misalignment) {
  const size_t alignment = std::clamp(std::bit_floor(bytes), kMinAlignment, kMaxAlignment);
  entries_.push_back({array, RoundUp(bytes_, alignment) + misalignment, bytes});
  bytes_ = RoundUp(entries_.back().end(), kMinAlignment);
  array_bytes_ += bytes;
  return entries_.back().offset;
}

// Those that end after `begin`.
std::span<const StagedBuffer::Entry> StagedBuffer::EntriesFrom(size_t begin) const {
  return {std::ranges::upper_bound(entries_, begin, {}, &Entry::end), entries_.end()};
}

size_t StagedBuffer::EndOfPiece(const Host* host, size_t begin) const {
  const std::span<const Entry> rest = EntriesFrom(begin);
  const bool are_too_many = host != nullptr && rest.size() > kPieceArrays;
  return std::min(begin + MaxPieceBytes(host), are_too_many ? rest[kPieceArrays].offset : bytes_);
}

absl::Status StagedBuffer::CopyPiece(Host* host, size_t begin, bool writes, Copy copy) const {
  const size_t end = EndOfPiece(host, begin);
  const std::span<const Entry> rest = EntriesFrom(begin);
  // Which of its bytes are in the piece.
  const auto part_of = [&](const Entry& entry) {
    return std::pair(std::max(begin, entry.offset) - entry.offset,
                     std::min(end, entry.end()) - entry.offset);
  };
  std::vector<PinnedArray> pinned;
  for (size_t i = 0; i < rest.size() && rest[i].offset < end; ++i) {
    PinnedArray& array = pinned.emplace_back(rest[i].array);
    array.writes = writes;
    array.only_adds &= writes;
    const auto [from, to] = part_of(rest[i]);
    array.begin = static_cast<int32_t>(from / SizeOf(array.element));
    array.end = static_cast<int32_t>(to / SizeOf(array.element));
  }
  if (host != nullptr) SUNDA_RETURN_IF_ERROR(host->Pin(pinned));
  for (size_t i = 0; i < pinned.size(); ++i) {
    const auto [from, to] = part_of(rest[i]);
    copy(pinned[i], {ElementsOf(pinned[i]) + from, to - from}, rest[i].offset + from - begin);
  }
  if (host != nullptr) host->Unpin(pinned);
  return absl::OkStatus();
}

absl::Status StagedBuffer::Upload(Host* host, Write write) {
  if (IsDirect(host)) {
    const Entry& only = entries_[0];
    return write({ElementsOf(only.array), only.bytes}, only.offset);
  }
  const bool keeps_all = options_.has_snapshot && !has_device_snapshot();
  SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<std::byte[]> memory,
                         NewBytes(keeps_all ? bytes_ : std::min(bytes_, MaxPieceBytes(host))));
  for (size_t begin = 0; begin < bytes_; begin = EndOfPiece(host, begin)) {
    const std::span piece(&memory[keeps_all ? begin : 0], EndOfPiece(host, begin) - begin);
    SUNDA_RETURN_IF_ERROR(
        CopyPiece(host, begin, /*writes=*/false,
                  [&](const PinnedArray& /*array*/, std::span<std::byte> elements, size_t at) {
                    std::memcpy(&piece[at], elements.data(), elements.size());
                  }));
    SUNDA_RETURN_IF_ERROR(write(piece, begin));
    if (has_device_snapshot()) SUNDA_RETURN_IF_ERROR(write(piece, bytes_ + begin));
  }
  if (keeps_all) host_snapshot_ = std::move(memory);
  return absl::OkStatus();
}

absl::Status StagedBuffer::WriteBack(Host* host, Read read) {
  if (IsDirect(host)) {
    const Entry& only = entries_[0];
    has_written_back_ = true;
    return read({ElementsOf(only.array), only.bytes}, only.offset);
  }
  const size_t most = std::min(bytes_, MaxPieceBytes(host));
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<std::byte[]> after,
                         NewBytes(has_device_snapshot() ? 2 * most : most));
  for (size_t begin = 0; begin < bytes_; begin = EndOfPiece(host, begin)) {
    const size_t bytes = EndOfPiece(host, begin) - begin;
    SUNDA_RETURN_IF_ERROR(read({after.get(), bytes}, begin));
    std::byte* before = nullptr;
    if (has_device_snapshot()) {
      before = &after[most];
      SUNDA_RETURN_IF_ERROR(read({before, bytes}, bytes_ + begin));
    } else if (options_.has_snapshot) {
      before = &host_snapshot_[begin];
    }
    const auto store = [&](const PinnedArray& array, std::span<std::byte> elements, size_t at) {
      has_written_back_ = true;
      if (before == nullptr) {
        std::memcpy(elements.data(), &after[at], elements.size());
      } else {
        ApplyChanges(before + at, &after[at], elements.data(), elements.size(),
                     SizeOf(array.element), array.only_adds);
      }
    };
    SUNDA_RETURN_IF_ERROR(CopyPiece(host, begin, /*writes=*/true, store));
  }
  return absl::OkStatus();
}

}  // namespace sunda

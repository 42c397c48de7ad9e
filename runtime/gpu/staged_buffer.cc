#include "runtime/gpu/staged_buffer.h"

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

size_t RoundUp(size_t bytes, size_t alignment) { return (bytes + alignment - 1) & -alignment; }

absl::StatusOr<std::unique_ptr<std::byte[]>> NewBytes(size_t count) {
  std::unique_ptr<std::byte[]> bytes(new (std::nothrow) std::byte[count]);
  if (bytes != nullptr) return bytes;
  return absl::ResourceExhaustedError(
      absl::StrCat("out of host memory for a copy of ", count, " bytes"));
}

}  // namespace

StagedBuffer StagedBuffer::WithSnapshot(size_t max_host_bytes) {
  StagedBuffer buffer;
  buffer.has_snapshot_ = true;
  buffer.max_host_bytes_ = max_host_bytes;
  return buffer;
}

size_t StagedBuffer::Add(const PinnedArray& array) {
  const size_t alignment = std::clamp(std::bit_floor(array.bytes()), kMinAlignment, kMaxAlignment);
  arrays_.push_back(array);
  offsets_.push_back(RoundUp(bytes_, alignment));
  bytes_ = offsets_.back() + RoundUp(array.bytes(), kMinAlignment);
  array_bytes_ += array.bytes();
  return offsets_.back();
}

size_t StagedBuffer::FirstArrayOfPiece(size_t begin) const {
  const size_t last_begun = std::ranges::upper_bound(offsets_, begin) - offsets_.begin() - 1;
  return begin < offsets_[last_begun] + arrays_[last_begun].bytes() ? last_begun : last_begun + 1;
}

size_t StagedBuffer::EndOfPiece(size_t begin) const {
  const size_t too_many = FirstArrayOfPiece(begin) + kPieceArrays;
  return std::min(begin + kPieceBytes, too_many < offsets_.size() ? offsets_[too_many] : bytes_);
}

absl::Status StagedBuffer::CopyPiece(Host& host, size_t begin, bool writes, Copy copy) const {
  const size_t first = FirstArrayOfPiece(begin);
  const size_t end = EndOfPiece(begin);
  std::vector<PinnedArray> pinned;
  for (size_t i = first; i < arrays_.size() && offsets_[i] < end; ++i) {
    PinnedArray& array = pinned.emplace_back(arrays_[i]);
    array.writes = writes;
    array.only_adds &= writes;
    const size_t size = SizeOf(array.element);
    array.begin = static_cast<int32_t>((std::max(begin, offsets_[i]) - offsets_[i]) / size);
    array.end = static_cast<int32_t>(std::min(end - offsets_[i], array.bytes()) / size);
  }
  SUNDA_RETURN_IF_ERROR(host.Pin(pinned));
  for (size_t i = 0; i < pinned.size(); ++i) {
    const PinnedArray& array = pinned[i];
    const size_t size = SizeOf(array.element);
    copy(array,
         {static_cast<std::byte*>(array.elements) + array.begin * size,
          (array.end - array.begin) * size},
         offsets_[first + i] + array.begin * size - begin);
  }
  host.Unpin(pinned);
  return absl::OkStatus();
}

absl::Status StagedBuffer::Upload(Host& host, Write write) {
  if (arrays_.empty()) return absl::OkStatus();
  const bool keeps_all = has_snapshot_ && !has_device_snapshot();
  SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<std::byte[]> memory,
                         NewBytes(keeps_all ? bytes_ : std::min(bytes_, kPieceBytes)));
  for (size_t begin = 0; begin < bytes_; begin = EndOfPiece(begin)) {
    const std::span piece(&memory[keeps_all ? begin : 0], EndOfPiece(begin) - begin);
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

absl::Status StagedBuffer::WriteBack(Host& host, Read read) {
  if (arrays_.empty()) return absl::OkStatus();
  const size_t most = std::min(bytes_, kPieceBytes);
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<std::byte[]> after,
                         NewBytes(has_device_snapshot() ? 2 * most : most));
  for (size_t begin = 0; begin < bytes_; begin = EndOfPiece(begin)) {
    const size_t bytes = EndOfPiece(begin) - begin;
    SUNDA_RETURN_IF_ERROR(read({after.get(), bytes}, begin));
    std::byte* before = nullptr;
    if (has_device_snapshot()) {
      before = &after[most];
      SUNDA_RETURN_IF_ERROR(read({before, bytes}, bytes_ + begin));
    } else if (has_snapshot_) {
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

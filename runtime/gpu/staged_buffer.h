// Copies arrays to one buffer in a device's memory, and back.
//
// The bytes go through host memory a piece at a time. Arrays that are not pinned yet are pinned
// only to be copied to or from that piece, and never while the device is called, so that no garbage
// collector is held up. One pinned array that needs no snapshot is copied directly.

#ifndef SUNDA_RUNTIME_GPU_STAGED_BUFFER_H_
#define SUNDA_RUNTIME_GPU_STAGED_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "runtime/host.h"

namespace sunda {

class StagedBuffer {
 public:
  // The most that is pinned at once.
  static constexpr size_t kPieceBytes = size_t{1} << 20;
  static constexpr size_t kPieceArrays = 1024;

  // Each takes an offset in the buffer.
  using Write = absl::FunctionRef<absl::Status(std::span<const std::byte>, size_t)>;
  using Read = absl::FunctionRef<absl::Status(std::span<std::byte>, size_t)>;

  struct Options {
    // With a snapshot of what was uploaded, only the elements that differ from it are written back.
    bool has_snapshot = false;
    // A larger snapshot is kept in the buffer, after the arrays.
    size_t max_host_snapshot_bytes = SIZE_MAX;
  };

  explicit StagedBuffer(Options options) : options_(options) {}

  // Returns the array's offset. It shares no memory with the others.
  size_t Add(const PinnedArray& array);
  // The same for `bytes` of pinned memory that start at `first.elements`, and hold arrays that
  // overlap. Each stays aligned. Changes are found as in an array like `first`.
  size_t AddOverlapping(const PinnedArray& first, size_t bytes);
  size_t device_bytes() const { return has_device_snapshot() ? 2 * bytes_ : bytes_; }
  size_t array_bytes() const { return array_bytes_; }

  // `host` pins the arrays. If it is null they are pinned already.
  absl::Status Upload(Host* host, Write write);
  absl::Status WriteBack(Host* host, Read read);
  // For when the device is known to have written every element.
  void DropSnapshot() { options_.has_snapshot = false; }
  // Whether any of the host's elements may have changed.
  bool has_written_back() const { return has_written_back_; }

 private:
  struct Entry {
    size_t end() const { return offset + bytes; }

    PinnedArray array;
    size_t offset;
    size_t bytes;
  };

  // Gets an array, its pinned bytes that are in the piece, and their offset in the piece.
  using Copy = absl::FunctionRef<void(const PinnedArray&, std::span<std::byte>, size_t)>;

  size_t Append(const PinnedArray& array, size_t bytes, size_t misalignment);
  bool has_device_snapshot() const {
    return options_.has_snapshot && bytes_ > options_.max_host_snapshot_bytes;
  }
  bool IsDirect(const Host* host) const {
    return host == nullptr && entries_.size() == 1 && !options_.has_snapshot;
  }
  std::span<const Entry> EntriesFrom(size_t begin) const;
  size_t EndOfPiece(const Host* host, size_t begin) const;
  absl::Status CopyPiece(Host* host, size_t begin, bool writes, Copy copy) const;

  Options options_;
  std::unique_ptr<std::byte[]> host_snapshot_;

  std::vector<Entry> entries_;
  size_t bytes_ = 0;  // With the padding between arrays.
  size_t array_bytes_ = 0;
  bool has_written_back_ = false;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_STAGED_BUFFER_H_

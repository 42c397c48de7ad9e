// Copies arrays to a buffer in a device's memory and back, without holding up a garbage collector.
//
// The bytes go through host memory a piece at a time. Arrays are pinned only to be copied to or
// from that piece, and never while the device is called.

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

  // With a snapshot of what was uploaded, only the elements that differ from it are written back.
  // One of more than `max_host_bytes` is kept in the buffer, after the arrays.
  StagedBuffer() = default;
  static StagedBuffer WithSnapshot(size_t max_host_bytes);

  // Returns the array's offset. It shares no memory with the others.
  size_t Add(const PinnedArray& array);
  size_t device_bytes() const { return has_device_snapshot() ? 2 * bytes_ : bytes_; }
  size_t array_bytes() const { return array_bytes_; }

  absl::Status Upload(Host& host, Write write);
  absl::Status WriteBack(Host& host, Read read);
  // Whether any of the host's elements may have changed.
  bool has_written_back() const { return has_written_back_; }

 private:
  // Gets an array, its pinned bytes that are in the piece, and their offset in the piece.
  using Copy = absl::FunctionRef<void(const PinnedArray&, std::span<std::byte>, size_t)>;

  bool has_device_snapshot() const { return has_snapshot_ && bytes_ > max_host_bytes_; }
  size_t FirstArrayOfPiece(size_t begin) const;
  size_t EndOfPiece(size_t begin) const;
  absl::Status CopyPiece(Host& host, size_t begin, bool writes, Copy copy) const;

  bool has_snapshot_ = false;
  size_t max_host_bytes_ = 0;
  std::unique_ptr<std::byte[]> host_snapshot_;

  std::vector<PinnedArray> arrays_;
  std::vector<size_t> offsets_;
  size_t bytes_ = 0;  // With the padding between arrays.
  size_t array_bytes_ = 0;
  bool has_written_back_ = false;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_STAGED_BUFFER_H_

// A limit on the memory that one launch takes for objects. It limits the time too, since each byte
// takes about a nanosecond to gather and to write back.

#ifndef SUNDA_RUNTIME_HEAP_BUDGET_H_
#define SUNDA_RUNTIME_HEAP_BUDGET_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace sunda {

class Budget {
 public:
  // What is taken besides the image, by the runtime's lists and the host's table as they grow.
  static constexpr uint64_t kBytesPerObject = 96;
  static constexpr uint64_t kBytesPerVisit = 16;  // Of one part of one object.
  static constexpr uint64_t kBytesPerPinnedArray = 192;
  static constexpr uint64_t kBytesPerUpdate = 64;  // Of one object.
  // Of a pending write. At worst every other element starts a run.
  static constexpr uint64_t kBytesPerChangedField = 16;
  static constexpr uint64_t kBytesPerChangedElement = 6;  // And the element.
  // For a byte of the arena, if the smallest of objects fill it and all are written back.
  static constexpr uint64_t kArenaFactor = 8;

  // Zero is no limit.
  explicit Budget(uint64_t max_bytes)
      : max_bytes_(max_bytes), left_(is_limited() ? max_bytes : UINT64_MAX) {}

  bool is_limited() const { return max_bytes_ != 0; }
  uint64_t left() const { return left_; }

  // To be called before the memory is taken.
  absl::Status Spend(uint64_t bytes) {
    if (bytes > left_) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "copying the objects that it can reach would take more than ", max_bytes_ >> 10, " KiB"));
    }
    left_ -= bytes;
    return absl::OkStatus();
  }

 private:
  uint64_t max_bytes_;
  uint64_t left_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_BUDGET_H_

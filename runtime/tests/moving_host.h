// A host whose arrays are somewhere else each time that they are pinned, as under a copying
// collector. What they leave behind is poisoned: a stale read gives nonsense, and a stale write
// fails the test.

#ifndef SUNDA_RUNTIME_TESTS_MOVING_HOST_H_
#define SUNDA_RUNTIME_TESTS_MOVING_HOST_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "runtime/plain_host.h"

namespace sunda {

class MovingHost final : public PlainHost {
 public:
  absl::Status Pin(std::span<PinnedArray> arrays) override;
  void Unpin(std::span<const PinnedArray> arrays) override;

  bool is_pinned() const { return is_pinned_; }
  uint64_t pin_count() const { return pin_count_; }
  // Where arrays have been. They come back to each place in turn.
  const std::set<uint64_t>& addresses() const { return addresses_; }

  std::function<absl::Status()> before_pin;

 private:
  // Arrays that overlap move together.
  struct Block {
    std::byte* home;
    size_t bytes;
    size_t offset;  // In the space.
  };

  std::vector<std::byte>& space() { return spaces_[pin_count_ % spaces_.size()]; }

  std::array<std::vector<std::byte>, 7> spaces_;
  std::vector<Block> blocks_;
  std::set<uint64_t> addresses_;
  uint64_t pin_count_ = 0;
  bool is_pinned_ = false;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_TESTS_MOVING_HOST_H_

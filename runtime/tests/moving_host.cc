#include "runtime/tests/moving_host.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/check.h"
#include "base/status.h"

namespace sunda {
namespace {

constexpr std::byte kPoison{0xDB};
constexpr size_t kAlignment = 8;

}  // namespace

absl::Status MovingHost::Pin(std::span<PinnedArray> arrays) {
  SUNDA_CHECK(!is_pinned_);
  if (before_pin) SUNDA_RETURN_IF_ERROR(before_pin());
  SUNDA_RETURN_IF_ERROR(PlainHost::Pin(arrays));
  is_pinned_ = true;
  ++pin_count_;

  std::vector<PinnedArray*> by_address;
  for (PinnedArray& array : arrays) by_address.push_back(&array);
  std::ranges::sort(by_address, {}, &PinnedArray::elements);
  std::vector<size_t> offsets;
  size_t end = 0;
  blocks_.clear();
  for (const PinnedArray* array : by_address) {
    auto* const home = static_cast<std::byte*>(array->elements);
    if (blocks_.empty() || home >= blocks_.back().home + blocks_.back().bytes) {
      blocks_.push_back({home, 0, end + (std::bit_cast<uintptr_t>(home) - end) % kAlignment});
    }
    Block& block = blocks_.back();
    block.bytes = std::max(block.bytes, home - block.home + array->bytes());
    offsets.push_back(block.offset + (home - block.home));
    end = block.offset + block.bytes;
  }

  SUNDA_CHECK(std::ranges::count(space(), kPoison) == std::ssize(space()));
  space().resize(end + kAlignment, kPoison);
  for (const Block& block : blocks_) {
    std::memcpy(&space()[block.offset], block.home, block.bytes);
  }
  for (size_t i = 0; i < by_address.size(); ++i) {
    by_address[i]->elements = &space()[offsets[i]];
    addresses_.insert(std::bit_cast<uint64_t>(by_address[i]->elements));
  }
  return absl::OkStatus();
}

void MovingHost::Unpin(std::span<const PinnedArray> /*arrays*/) {
  SUNDA_CHECK(is_pinned_);
  is_pinned_ = false;
  for (const Block& block : blocks_) {
    std::memcpy(block.home, &space()[block.offset], block.bytes);
  }
  std::ranges::fill(space(), kPoison);
}

}  // namespace sunda

// Asks a host whose arrays can overlap which of them do, a pair at a time and within a budget.

#ifndef SUNDA_RUNTIME_HEAP_OVERLAP_FINDER_H_
#define SUNDA_RUNTIME_HEAP_OVERLAP_FINDER_H_

#include <algorithm>
#include <cstddef>
#include <span>

#include "runtime/host.h"

namespace sunda {

class OverlapFinder {
 public:
  static constexpr size_t kMaxComparedPairs = 1 << 16;

  explicit OverlapFinder(Host& host) : host_(host) {}

  // True of every pair once the budget is spent, which ends a search for one.
  bool MayOverlap(Value a, Value b) { return ++pairs_ > kMaxComparedPairs || host_.Overlap(a, b); }
  bool MayOverlap(std::span<const Value> some, std::span<const Value> others) {
    return std::ranges::any_of(some, [&](Value a) {
      return std::ranges::any_of(others, [&](Value b) { return MayOverlap(a, b); });
    });
  }

 private:
  Host& host_;
  size_t pairs_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_OVERLAP_FINDER_H_

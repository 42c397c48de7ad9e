#include "runtime/heap/update_order.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace sunda {
namespace {

using Update = GatheredHeap::Update;

class OrderChecker {
 public:
  explicit OrderChecker(const GatheredHeap& heap)
      : heap_(heap),
        listed_(heap.classes->layout().updates),
        turns_(listed_.size()),
        places_(listed_.size()) {}

  absl::Status Run(std::span<const HeapLayout::Update* const> pinned) {
    for (const HeapLayout::Update* update : pinned) turns_[TurnOf(update)].Add(kPinned);
    FindTurns();
    for (size_t later = 0; later < listed_.size(); ++later) {
      for (const uint32_t earlier : listed_[later].earlier) {
        if (!Precedes(turns_[earlier], turns_[later])) return Refusal(earlier, later);
      }
    }
    return absl::OkStatus();
  }

 private:
  static constexpr int kPinned = -1;  // Such arrays change before the first turn.

  // Those in which an update's places are written. Empty if it has none.
  struct Turns {
    int first = INT32_MAX;
    int last = INT32_MIN;

    void Add(int turn) { *this = {std::min(first, turn), std::max(last, turn)}; }
  };

  int TurnOf(const HeapLayout::Update* update) const {
    return static_cast<int>(update - listed_.data());
  }

  void FindTurns() {
    const auto holder = [](const Update& update) {
      return std::pair(update.object, std::bit_cast<uintptr_t>(update.place->field));
    };
    std::vector<Update> sorted = heap_.updates;
    std::ranges::sort(
        sorted, {}, [&](const Update& update) { return std::pair(holder(update), update.place); });
    for (auto begin = sorted.begin(), end = begin; begin != sorted.end(); begin = end) {
      while (end != sorted.end() && holder(*end) == holder(*begin)) ++end;
      FindTurnsOf({begin, end});
    }
  }

  // They are about one field or one array. The first that names a place writes it, but an element
  // with a constant index is not written with the rest.
  void FindTurnsOf(std::span<const Update> updates) {
    std::map<int32_t, int> turn_of_index;
    for (const Update& update : updates) {
      const auto [begin, end] = update.Range(heap_.PlacesOf(update.place->field, update.object));
      const int turn = TurnOf(update.place);
      if (begin != end && turn_of_index.emplace(update.place->index, turn).second) {
        places_[turn] += end - begin;
      }
    }
    for (const Update& update : updates) {
      const int32_t named = update.place->index;
      for (const auto [index, turn] : turn_of_index) {
        if (named == index || named == HeapLayout::kAnyIndex)
          turns_[TurnOf(update.place)].Add(turn);
      }
    }
  }

  bool Precedes(Turns earlier, Turns later) const {
    if (earlier.last != later.first) return earlier.last < later.first;
    if (later.first != kPinned) return places_[later.first] == 1;
    return heap_.classes->layout().writes_in_order;
  }

  absl::Status Refusal(size_t earlier, size_t later) const {
    const std::string first = NameOf(listed_[earlier]);
    const std::string second = NameOf(listed_[later]);
    return absl::UnimplementedError(
        absl::StrCat("it updates ", first, " and then ", first == second ? "another" : second,
                     ", and other threads could see them change in the wrong order"));
  }

  const GatheredHeap& heap_;
  const std::span<const HeapLayout::Update> listed_;
  std::vector<Turns> turns_;     // By update.
  std::vector<int64_t> places_;  // By turn: how many it writes, at most.
};

}  // namespace

absl::Status CheckUpdateOrder(const GatheredHeap& heap,
                              std::span<const HeapLayout::Update* const> pinned) {
  const auto is_free = [](const HeapLayout::Update& update) { return update.earlier.empty(); };
  if (std::ranges::all_of(heap.classes->layout().updates, is_free)) return absl::OkStatus();
  return OrderChecker(heap).Run(pinned);
}

}  // namespace sunda

#include "runtime/heap/change_finder.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>

namespace sunda {
namespace {

using Places = GatheredHeap::Places;

constexpr int32_t kElementsPerBlock = 64;

bool Differ(const GatheredHeap& heap, uint32_t offset, size_t bytes) {
  return std::memcmp(heap.image.at(offset), heap.before.at(offset), bytes) != 0;
}

class ChangeFinder {
 public:
  ChangeFinder(GatheredHeap& heap, Kind kind, WriteMode mode, bool is_marked,
               PendingWrites& changes)
      : heap_(heap), kind_(kind), mode_(mode), is_marked_(is_marked), changes_(changes) {}

  void FindInField(const Field& field, ObjectId id, uint32_t offset) {
    if (!HasChanged(offset)) return;
    const auto [old, operand] = Take(offset);
    changes_.AddField(field, mode_, id, operand, old);
  }

  void FindInElements(ObjectId id, Places places, int32_t next, int32_t limit) {
    const int size = SizeOf(kind_);
    while (true) {
      while (limit - next >= kElementsPerBlock &&
             !Differ(heap_, places.offset(next), size_t{kElementsPerBlock} * size)) {
        next += kElementsPerBlock;
      }
      while (next < limit && !HasChanged(places.offset(next))) ++next;
      const int32_t begin = next;
      while (next < limit && HasChanged(places.offset(next))) ++next;
      if (begin == next) return;
      std::byte* to = changes_.AddElements(kind_, mode_, {id, begin, next - begin});
      for (int32_t index = begin; index < next; ++index, to += size) {
        const auto [old, operand] = Take(places.offset(index));
        if (mode_ == WriteMode::kCompareAndSet) StoreRaw(std::exchange(to, to + size), kind_, old);
        StoreRaw(to, kind_, operand);
      }
    }
  }

 private:
  struct Change {
    uint64_t old;
    uint64_t operand;  // What to store or to add.
  };

  bool HasChanged(uint32_t offset) const {
    return LoadRaw(heap_.image.at(offset), kind_) != LoadRaw(heap_.before.at(offset), kind_);
  }

  Change Take(uint32_t offset) {
    const uint64_t old = LoadRaw(heap_.before.at(offset), kind_);
    const uint64_t now = LoadRaw(heap_.image.at(offset), kind_);
    if (is_marked_) {
      StoreRaw(heap_.image.at(offset), kind_, old);  // So that the same store shows again.
    } else {
      StoreRaw(heap_.before.at(offset), kind_, now);
    }
    return {old, mode_ == WriteMode::kAdd ? now - old : now};
  }

  GatheredHeap& heap_;
  const Kind kind_;
  const WriteMode mode_;
  const bool is_marked_;
  PendingWrites& changes_;
};

}  // namespace

bool HasChanged(const GatheredHeap& heap, const GatheredHeap::Update& update) {
  const Places places = heap.PlacesOf(update.place->field, update.object);
  const auto [begin, end] = update.Range(places);
  return Differ(heap, places.offset(begin), places.offset(end) - places.offset(begin));
}

void TakeChanges(GatheredHeap& heap, const GatheredHeap::Update& update, int64_t begin, int64_t end,
                 PendingWrites& changes) {
  const Field* const field = update.place->field;
  const Places places = heap.PlacesOf(field, update.object);
  ChangeFinder finder(heap, places.kind, update.mode, update.is_marked, changes);
  if (field != nullptr) {
    finder.FindInField(*field, update.object, places.first);
    return;
  }
  const auto [first, last] = update.Range(places);
  finder.FindInElements(update.object, places,
                        static_cast<int32_t>(std::clamp<int64_t>(begin, first, last)),
                        static_cast<int32_t>(std::clamp<int64_t>(end, first, last)));
}

void TakePlainChanges(GatheredHeap& heap, PendingWrites& changes) {
  for (const auto [field, begin, end] : heap.watches) {
    const std::span<const ObjectId> ids(&heap.watched[begin], end - begin);
    if (field != nullptr) {
      const uint32_t offset = heap.classes->OffsetOf(*field);
      ChangeFinder finder(heap, field->type.kind, WriteMode::kStore, /*is_marked=*/false, changes);
      for (const ObjectId id : ids)
        finder.FindInField(*field, id, heap.objects[id].record + offset);
      continue;
    }
    for (const ObjectId id : ids) {
      if (heap.objects[id].is_updated) continue;
      const Places places = heap.PlacesOf(nullptr, id);
      ChangeFinder(heap, places.kind, WriteMode::kStore, /*is_marked=*/false, changes)
          .FindInElements(id, places, 0, places.count);
    }
  }
}

}  // namespace sunda

#include "runtime/heap/deferred_updates.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/heap/overlap_finder.h"
#include "runtime/heap/update_order.h"

namespace sunda {
namespace {

using Object = GatheredHeap::Object;

bool IsInteger(Kind kind) { return kind == Kind::kI32 || kind == Kind::kI64; }

WriteMode ModeOf(HeapUse use, Kind kind) {
  if (!use.writes) return WriteMode::kAdd;
  // No language has an atomic update of the other kinds, and a store is no lost update.
  const bool is_atomic = IsInteger(kind) || kind == Kind::kRef;
  return is_atomic && (use.reads || use.adds) ? WriteMode::kCompareAndSet : WriteMode::kStore;
}

void MarkUnwritten(GatheredHeap& heap, const GatheredHeap::Update& update) {
  const GatheredHeap::Places places = heap.PlacesOf(update.place->field, update.object);
  const uint64_t mark = places.kind == Kind::kRef ? GatheredHeap::kUnread : HeapLayout::kUnwritten;
  const auto [begin, end] = update.Range(places);
  for (int32_t index = begin; index < end; ++index) {
    StoreRaw(heap.image.at(places.offset(index)), places.kind, mark);
  }
}

class UpdateDeferrer {
 public:
  UpdateDeferrer(std::span<const std::vector<bool>> members, GatheredHeap& heap, ArrayList& arrays)
      : layout_(heap.classes->layout()), members_(members), heap_(heap), arrays_(arrays) {}

  absl::Status Run(std::span<const ObjectId> object_of_step) {
    if (layout_.updates.empty() ||
        (heap_.watches.empty() && layout_.writes_in_order && heap_.table().pins_in_place())) {
      return absl::OkStatus();
    }
    for (const HeapLayout::Update& update : layout_.updates) {
      if (update.step != kNoStep) {
        SUNDA_RETURN_IF_ERROR(DeferFor(object_of_step[update.step], update));
      } else if (update.region == HeapLayout::kNoRegion) {
        SUNDA_RETURN_IF_ERROR(Defer(0, update, heap_.field_uses[update.field]));
      } else {
        for (ObjectId id = 1; id < heap_.objects.size(); ++id) {
          if (IsMember(id, update.region)) SUNDA_RETURN_IF_ERROR(DeferFor(id, update));
        }
      }
    }
    ForgetMovedArrays();
    return layout_.shares_heap ? CheckUpdateOrder(heap_, pinned_) : absl::OkStatus();
  }

 private:
  absl::Status DeferFor(ObjectId id, const HeapLayout::Update& update) {
    Object& object = heap_.objects[id];
    if (id == 0 || !object.Has(update.field, update.kind)) return absl::OkStatus();
    if (update.field != nullptr) return Defer(id, update, UseOf(*update.field, id));
    if (!object.use.changes()) return absl::OkStatus();  // A later phase has found it dead.
    if (object.pin != ArrayList::kNone) {
      if (!CanMove(object)) {
        pinned_.push_back(&update);
        return absl::OkStatus();
      }
      SUNDA_RETURN_IF_ERROR(MoveIntoImage(id));
    }
    object.is_updated |= update.index == HeapLayout::kAnyIndex;
    return Defer(id, update, object.use);
  }

  // `use` is of the place, through all that leads to the object.
  absl::Status Defer(ObjectId id, const HeapLayout::Update& update, HeapUse use) {
    const WriteMode mode = ModeOf(use, update.kind);
    if (mode == WriteMode::kCompareAndSet && layout_.shares_heap) {
      return absl::UnimplementedError(absl::StrCat("it both sets and adds to ", NameOf(update),
                                                   ", which other threads may be changing"));
    }
    SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(Budget::kBytesPerUpdate));
    heap_.updates.push_back({&update, id, mode, IsMarked(use, update.kind)});
    if (heap_.updates.back().is_marked) MarkUnwritten(heap_, heap_.updates.back());
    return absl::OkStatus();
  }

  bool IsMember(ObjectId id, uint32_t region) const {
    return id < members_[region].size() && members_[region][id];
  }

  HeapUse UseOf(const Field& field, ObjectId id) const {
    HeapUse use;
    for (uint32_t region = 0; region < members_.size(); ++region) {
      if (!IsMember(id, region)) continue;
      for (const HeapLayout::Part& part : layout_.regions[region].parts) {
        if (part.field == &field) use |= part.use;
      }
    }
    return use;
  }

  bool IsMarked(HeapUse use, Kind kind) const {
    if (use.reads || use.adds) return false;
    return kind == Kind::kRef || (layout_.marks_stores && IsInteger(kind) && !use.stores_plainly);
  }

  // Not an array that has plain data too, that a device keeps, that the kernel may also reach as
  // another, or that would not fit. None of these is one of a language's atomic arrays.
  bool CanMove(const Object& array) {
    const PinnedArray& pinned = arrays_.arrays[array.pin];
    Host& host = heap_.host;
    if (array.use.stores_plainly || host.IsResident(pinned.array)) return false;
    if (!host.ArraysCanOverlap() || !heap_.arrays_can_overlap()) return true;
    return pinned.bytes() <= heap_.image.room() / 2 &&
           std::ranges::none_of(arrays_.arrays, [&](const PinnedArray& other) {
             return &other != &pinned && overlaps_.MayOverlap(pinned.array, other.array);
           });
  }

  absl::Status MoveIntoImage(ObjectId id) {
    Object& array = heap_.objects[id];
    const size_t bytes = arrays_.arrays[array.pin].bytes();
    SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(2 * bytes));
    SUNDA_ASSIGN_OR_RETURN(array.elements, heap_.image.Append(bytes));
    array.pin = ArrayList::kNone;
    heap_.copied.push_back(id);
    heap_.Watch(nullptr, {&id, 1});
    std::byte* const elements = heap_.image.at(array.elements);
    if (IsMarked(array.use, array.element()) || (!array.use.reads && !array.use.writes)) {
      std::memset(elements, 0, bytes);  // What was there does not matter.
      return absl::OkStatus();
    }
    const ElementRun all = {id, 0, array.length};
    return heap_.table().ReadElements(array.element(), {&all, 1}, {elements, bytes});
  }

  void ForgetMovedArrays() {
    std::erase_if(heap_.pinned,
                  [&](ObjectId id) { return heap_.objects[id].pin == ArrayList::kNone; });
    uint32_t kept = 0;
    for (const ObjectId id : heap_.pinned) {
      const uint32_t old = std::exchange(heap_.objects[id].pin, kept);
      arrays_.arrays[kept] = arrays_.arrays[old];
      arrays_.uses[kept++] = arrays_.uses[old];
    }
    arrays_.arrays.resize(kept);
    arrays_.uses.resize(kept);
  }

  const HeapLayout& layout_;
  const std::span<const std::vector<bool>> members_;
  GatheredHeap& heap_;
  ArrayList& arrays_;
  OverlapFinder overlaps_{heap_.host};
  std::vector<const HeapLayout::Update*> pinned_;  // Those of arrays that cannot move.
};

}  // namespace

absl::Status DeferUpdates(std::span<const ObjectId> object_of_step,
                          std::span<const std::vector<bool>> members, GatheredHeap& heap,
                          ArrayList& arrays) {
  return UpdateDeferrer(members, heap, arrays).Run(object_of_step);
}

}  // namespace sunda

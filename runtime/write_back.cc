#include "runtime/write_back.h"

#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "base/status.h"

namespace sunda {
namespace {

// An object may be watched through several regions. Each change is found once, because finding it
// also makes it in `before`; and a store is looked for first, because it overrides adding.
class ChangeFinder {
 public:
  explicit ChangeFinder(GatheredHeap& heap) : heap_(heap) {}

  PendingWrites Run() && {
    for (const WriteMode mode : {WriteMode::kStore, WriteMode::kAdd}) {
      mode_ = mode;
      for (const auto [part, begin, end] : heap_.watches) {
        if (part->use.writes != (mode == WriteMode::kStore)) continue;
        const std::span<const ObjectId> objects(&heap_.watched[begin], end - begin);
        if (part->field != nullptr) {
          FindInField(*part->field, objects);
        } else {
          for (const ObjectId array : objects) FindInElements(array);
        }
      }
    }
    return std::move(changes_);
  }

 private:
  bool HasChanged(uint32_t offset, Kind kind) const {
    return LoadRaw(heap_.image.at(offset), kind) != LoadRaw(heap_.before.at(offset), kind);
  }

  // What to store or to add.
  uint64_t TakeChange(uint32_t offset, Kind kind) {
    const uint64_t before = LoadRaw(heap_.before.at(offset), kind);
    const uint64_t after = LoadRaw(heap_.image.at(offset), kind);
    StoreRaw(heap_.before.at(offset), kind, after);
    return mode_ == WriteMode::kAdd ? after - before : after;
  }

  void FindInField(const Field& field, std::span<const ObjectId> objects) {
    const uint32_t offset = heap_.classes->OffsetOf(field);
    for (const ObjectId id : objects) {
      const uint32_t place = heap_.objects[id].record + offset;
      if (HasChanged(place, field.type.kind)) {
        changes_.AddField(field, mode_, id, TakeChange(place, field.type.kind));
      }
    }
  }

  void FindInElements(ObjectId id) {
    const GatheredHeap::Object& array = heap_.objects[id];
    const Kind kind = array.element();
    const auto place = [&](int32_t index) { return array.elements + index * SizeOf(kind); };
    for (int32_t end = 0; end < array.length;) {
      int32_t begin = end;
      while (begin < array.length && !HasChanged(place(begin), kind)) ++begin;
      for (end = begin; end < array.length && HasChanged(place(end), kind);) ++end;
      if (begin == end) return;
      std::byte* to = changes_.AddElements(kind, mode_, {id, begin, end - begin});
      for (int32_t index = begin; index < end; ++index, to += SizeOf(kind)) {
        StoreRaw(to, kind, TakeChange(place(index), kind));
      }
    }
  }

  GatheredHeap& heap_;
  WriteMode mode_ = WriteMode::kStore;
  PendingWrites changes_;
};

}  // namespace

absl::StatusOr<uint64_t> WriteBack(GatheredHeap& heap, NewObjects objects,
                                   std::span<uint32_t> roots, std::span<const Value> steps) {
  PendingWrites changes = ChangeFinder(heap).Run();
  const auto map_references = [&](absl::FunctionRef<uint32_t(uint32_t)> map) {
    changes.MapReferences(map);
    objects.contents.MapReferences(map);
    for (uint32_t& root : roots) root = map(root);
  };

  Collector arena(&heap, heap.arena_begin, FetchNothing, objects);
  std::vector<ObjectId> object_of_step(steps.size());
  absl::Status status;
  map_references([&](uint32_t reference) {
    if (Reference::SortOf(reference) != Reference::kStep) return arena.Take(reference);
    const uint32_t step = Reference::IndexOf(reference);
    if (object_of_step[step] == 0 && steps[step].bits != 0 && status.ok()) {
      const absl::StatusOr<ObjectId> id = heap.table().Intern(steps[step]);
      status = id.status();
      object_of_step[step] = id.value_or(0);
    }
    return reference;
  });
  SUNDA_RETURN_IF_ERROR(status);
  SUNDA_RETURN_IF_ERROR(arena.Finish());

  ObjectId first_new = 0;
  if (!objects.shapes.empty()) {
    first_new = heap.table().size();
    SUNDA_RETURN_IF_ERROR(heap.table().Allocate(objects.shapes));
  }
  map_references([&](uint32_t reference) -> ObjectId {
    switch (Reference::SortOf(reference)) {
      case Reference::kRecord: return heap.ObjectAt(reference);
      case Reference::kNew: return first_new + Reference::IndexOf(reference);
      case Reference::kStep: return object_of_step[Reference::IndexOf(reference)];
    }
    SUNDA_UNREACHABLE();
  });
  const uint64_t bytes = objects.contents.bytes() + changes.bytes();
  SUNDA_RETURN_IF_ERROR(std::move(objects.contents).Apply(heap, first_new));
  status = std::move(changes).Apply(heap, 0);
  if (!status.ok()) return absl::DataLossError(status.message());
  return bytes;
}

}  // namespace sunda

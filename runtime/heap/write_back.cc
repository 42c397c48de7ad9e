#include "runtime/heap/write_back.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/status.h"
#include "runtime/heap/change_finder.h"

namespace sunda {
namespace {

using Update = GatheredHeap::Update;

// The changes to a whole array of primitives are found only as they are written, this many elements
// at a time, so that they take little memory.
constexpr int64_t kElementsPerBatch = 1 << 14;

bool IsTakenLate(const Update& update) {
  const HeapLayout::Update& place = *update.place;
  return place.field == nullptr && place.kind != Kind::kRef && place.index == HeapLayout::kAnyIndex;
}

class Writer {
 public:
  Writer(GatheredHeap& heap, NewObjects objects)
      : heap_(heap),
        objects_(std::move(objects)),
        arena_(&heap, heap.arena_begin, FetchNothing, objects_) {}

  absl::StatusOr<uint64_t> Run(std::span<uint32_t> roots, std::span<const Value> steps) {
    TakeChanges();
    SUNDA_RETURN_IF_ERROR(MakeNewObjects(roots, steps));
    absl::Status status = Apply(plain_);
    if (status.ok()) status = ApplyUpdates();
    if (!status.ok()) return absl::DataLossError(status.message());
    return bytes_;
  }

  // For a kernel that will go on: the new objects that the host now has count as gathered.
  absl::Status AdoptNewObjects() {
    if (arena_.taken().empty()) return absl::OkStatus();
    SUNDA_CHECK(first_new_ == heap_.objects.size());
    SUNDA_RETURN_IF_ERROR(heap_.before.Append(heap_.arena_end - heap_.before.size()).status());
    for (const auto [record, index, row] : arena_.taken()) {
      const ObjectId id = first_new_ + index;
      const int32_t length = objects_.shapes[index].length;
      const uint32_t elements = record + sizeof(ArrayRecord);
      heap_.objects.push_back({row, record, length, elements});
      heap_.published[record] = id;
      StoreRaw(heap_.image.at(record), Kind::kI32, row->number);
      size_t bytes = row->record_bytes;
      if (length != 0) {
        bytes += static_cast<size_t>(length) * SizeOf(row->type->element);
        heap_.Watch(nullptr, {&id, 1});
      }
      for (const HeapLayout::Slot& slot : row->slots) heap_.Watch(slot.field, {&id, 1});
      std::memcpy(heap_.before.at(record), heap_.image.at(record), bytes);
    }
    return absl::OkStatus();
  }

 private:
  size_t TurnOf(const Update& update) const {
    return update.place - heap_.classes->layout().updates.data();
  }

  // An element that has a turn of its own is taken before the rest of its array.
  void TakeChanges() {
    if (!heap_.updates.empty()) updates_.resize(TurnOf(heap_.updates.back()) + 1);
    for (const bool has_index : {true, false}) {
      for (const Update& update : heap_.updates) {
        if (!IsTakenLate(update) && (update.place->index != HeapLayout::kAnyIndex) == has_index) {
          sunda::TakeChanges(heap_, update, 0, INT32_MAX, updates_[TurnOf(update)]);
        }
      }
    }
    TakePlainChanges(heap_, plain_);
  }

  absl::Status MakeNewObjects(std::span<uint32_t> roots, std::span<const Value> steps) {
    const auto map_references = [&](absl::FunctionRef<uint32_t(uint32_t)> map) {
      plain_.MapReferences(map);
      for (PendingWrites& writes : updates_) writes.MapReferences(map);
      objects_.contents.MapReferences(map);
      for (uint32_t& root : roots) root = map(root);
    };

    std::vector<ObjectId> object_of_step(steps.size());
    absl::Status status;
    map_references([&](uint32_t reference) {
      if (Reference::SortOf(reference) != Reference::kStep) return arena_.Take(reference);
      const uint32_t step = Reference::IndexOf(reference);
      if (object_of_step[step] == 0 && steps[step].bits != 0 && status.ok()) {
        const absl::StatusOr<ObjectId> id = heap_.table().Intern(steps[step]);
        status = id.status();
        object_of_step[step] = id.value_or(0);
      }
      return reference;
    });
    SUNDA_RETURN_IF_ERROR(status);
    SUNDA_RETURN_IF_ERROR(arena_.Finish());

    if (!objects_.shapes.empty()) {
      first_new_ = heap_.table().size();
      SUNDA_RETURN_IF_ERROR(heap_.table().Allocate(objects_.shapes));
    }
    map_references([&](uint32_t reference) -> ObjectId {
      switch (Reference::SortOf(reference)) {
        case Reference::kRecord: return heap_.ObjectAt(reference);
        case Reference::kNew: return first_new_ + Reference::IndexOf(reference);
        case Reference::kStep: return object_of_step[Reference::IndexOf(reference)];
      }
      SUNDA_UNREACHABLE();
    });
    return Apply(objects_.contents, first_new_);
  }

  absl::Status ApplyUpdates() {
    auto next = heap_.updates.begin();
    for (size_t turn = 0; turn < updates_.size(); ++turn) {
      PendingWrites& writes = updates_[turn];
      for (; next != heap_.updates.end() && TurnOf(*next) == turn; ++next) {
        const int32_t length = IsTakenLate(*next) ? heap_.objects[next->object].length : 0;
        for (int64_t begin = 0; begin < length; begin += kElementsPerBatch) {
          sunda::TakeChanges(heap_, *next, begin, begin + kElementsPerBatch, writes);
          if (writes.bytes() >= kElementsPerBatch) SUNDA_RETURN_IF_ERROR(ApplyTurn(turn));
        }
      }
      SUNDA_RETURN_IF_ERROR(ApplyTurn(turn));
    }
    // As after a volatile store.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return absl::OkStatus();
  }

  absl::Status ApplyTurn(size_t turn) {
    absl::Status status = Apply(updates_[turn]);
    if (!absl::IsAborted(status)) return status;
    return absl::AbortedError(absl::StrCat(
        "another thread changed ", NameOf(heap_.classes->layout().updates[turn]),
        " while the kernel was updating a copy of it"
        "\n  let no other thread or launch change it meanwhile, or only add to it and ignore its "
        "old value"));
  }

  absl::Status Apply(PendingWrites& writes, ObjectId first_id = 0) {
    bytes_ += writes.bytes();
    return std::exchange(writes, {}).Apply(heap_, first_id);
  }

  GatheredHeap& heap_;
  NewObjects objects_;
  Collector arena_;
  ObjectId first_new_ = 0;
  PendingWrites plain_;
  std::vector<PendingWrites> updates_;  // By turn: the index in HeapLayout::updates.
  uint64_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<uint64_t> WriteBack(GatheredHeap& heap, NewObjects objects,
                                   std::span<uint32_t> roots, std::span<const Value> steps) {
  return Writer(heap, std::move(objects)).Run(roots, steps);
}

absl::StatusOr<uint64_t> WriteBackSoFar(GatheredHeap& heap) {
  if (std::ranges::none_of(heap.updates,
                           [&](const Update& update) { return HasChanged(heap, update); })) {
    return 0;
  }
  Writer writer(heap, {});
  SUNDA_ASSIGN_OR_RETURN(const uint64_t bytes, writer.Run({}, {}));
  SUNDA_RETURN_IF_ERROR(writer.AdoptNewObjects());
  return bytes;
}

}  // namespace sunda

#include "runtime/heap/gather.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/status.h"
#include "runtime/heap/deferred_updates.h"
#include "runtime/heap/overlap_finder.h"

namespace sunda {
namespace {

using Object = GatheredHeap::Object;
using Part = HeapLayout::Part;

// How many references are read at a time. Their objects are charged for before the next are read.
constexpr size_t kReferencesPerBatch = 2048;

bool HasReferenceElements(const HeapLayout::Region& region) {
  return std::ranges::any_of(region.parts, [](const Part& part) {
    return part.field == nullptr && part.kind == Kind::kRef;
  });
}

bool ChangesAnyPart(const HeapLayout& layout) {
  const auto changes = [](const std::vector<Part>& parts) {
    return std::ranges::any_of(parts, [](const Part& part) { return part.use.changes(); });
  };
  return changes(layout.statics) ||
         std::ranges::any_of(layout.regions, changes, &HeapLayout::Region::parts);
}

class Gatherer {
 public:
  Gatherer(const HeapLayout& layout, GatheredHeap& heap, ArrayList& arrays)
      : layout_(layout),
        heap_(heap),
        image_(heap.image),
        arrays_(arrays),
        holds_references_(std::ranges::any_of(layout.regions, HasReferenceElements)),
        copies_(ChangesAnyPart(layout) ? 2 : 1),
        members_(layout.regions.size()),
        waiting_(layout.regions.size()) {}

  absl::Status Run(const KernelInterface& kernel, std::span<const Value> steps,
                   uint32_t class_rows) {
    SUNDA_RETURN_IF_ERROR(
        Append(layout_.class_table + uint64_t{class_rows} * layout_.class_row_bytes()).status());
    std::memset(image_.at(0), 0, image_.size());
    SUNDA_RETURN_IF_ERROR(GatherRoots(kernel, steps));
    SUNDA_RETURN_IF_ERROR(GatherStatics());
    std::vector<ObjectId> batch;
    for (; !ready_.empty(); ready_.pop()) {
      batch.clear();
      batch.swap(waiting_[ready_.front()]);
      for (const Part& part : layout_.regions[ready_.front()].parts) {
        SUNDA_RETURN_IF_ERROR(GatherPart(part, batch));
      }
    }
    SUNDA_RETURN_IF_ERROR(BorrowHandlesOfPinned());
    heap_.suits_kernel = !layout_.reads_apart_from_writes || AreReadsApartFromWrites(steps);
    return DeferUpdates(object_of_, members_, heap_, arrays_);
  }

 private:
  absl::StatusOr<uint32_t> Append(uint64_t bytes) {
    SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(copies_ * bytes));
    return image_.Append(bytes);
  }

  // The arrays among the parameters are pinned before any path can lead to them and copy them.
  absl::Status GatherRoots(const KernelInterface& kernel, std::span<const Value> steps) {
    object_of_.resize(steps.size());
    const auto intern = [&](uint32_t step) -> absl::Status {
      if (object_of_[step] != 0 || steps[step].bits == 0) return absl::OkStatus();
      SUNDA_ASSIGN_OR_RETURN(object_of_[step], heap_.table().Intern(steps[step]));
      return absl::OkStatus();
    };
    for (const KernelParameter& parameter : kernel.parameters) {
      if (parameter.role == KernelParameter::kScalar) continue;
      SUNDA_RETURN_IF_ERROR(intern(parameter.step));
      heap_.parameters.push_back(object_of_[parameter.step]);
    }
    for (const auto [step, region] : layout_.roots) SUNDA_RETURN_IF_ERROR(intern(step));
    for (const uint32_t step : layout_.only_read_steps) SUNDA_RETURN_IF_ERROR(intern(step));
    if (std::ranges::none_of(object_of_, std::identity())) return absl::OkStatus();

    SUNDA_RETURN_IF_ERROR(AddRecords());
    for (const auto [step, region] : layout_.roots) Reach(object_of_[step], region);
    for (const uint32_t step : layout_.only_read_steps) NoteUse(object_of_[step], {.reads = true});
    for (const KernelParameter& parameter : kernel.parameters) {
      const ObjectId id = object_of_[parameter.step];
      const Object& array = heap_.objects[id];
      if (Touches(parameter.use) && array.length > 0 && array.element() != Kind::kRef) {
        NoteUse(id, UseOf(parameter));
        SUNDA_RETURN_IF_ERROR(Pin(id, parameter.use, parameter.writes_every_item));
      }
    }
    return absl::OkStatus();
  }

  HeapUse UseOf(const KernelParameter& parameter) const {
    const auto updated = layout_.updated_arrays.find(parameter.step);
    if (updated != layout_.updated_arrays.end()) return updated->second;
    HeapUse use = parameter.use;
    use.stores_plainly = use.writes;
    return use;
  }

  absl::Status GatherStatics() {
    MarkUnread(0, layout_.slots, /*is_static=*/true);
    for (const Part& part : layout_.statics) {
      holders_ = {0};
      SUNDA_RETURN_IF_ERROR(GatherField(part));
    }
    return absl::OkStatus();
  }

  absl::Status GatherPart(const Part& part, std::span<const ObjectId> batch) {
    holders_.clear();
    for (const ObjectId id : batch) {
      if (heap_.objects[id].Has(part.field, part.kind)) holders_.push_back(id);
    }
    if (holders_.empty() || !Touches(part.use)) return absl::OkStatus();
    SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(holders_.size() * Budget::kBytesPerVisit));
    if (part.field != nullptr) return GatherField(part);
    for (const ObjectId id : holders_) NoteUse(id, part.use);
    return part.kind == Kind::kRef ? GatherReferences(part) : GatherPrimitives(part);
  }

  // A reference is read only once: another thread might change it, and a second region then find an
  // object that the first has not gathered.
  absl::Status GatherField(const Part& part) {
    const Field& field = *part.field;
    const Kind kind = field.type.kind;
    const uint32_t offset = heap_.classes->OffsetOf(field);
    const auto place = [&](ObjectId id) { return image_.at(heap_.objects[id].record + offset); };
    heap_.field_uses[&field] |= part.use;
    SUNDA_RETURN_IF_ERROR(Watch(part));
    if (kind == Kind::kRef) {
      if (!part.use.reads) return absl::OkStatus();
      std::erase_if(holders_, [&](ObjectId id) { return ReachAgain(place(id), part.target); });
    }
    for (std::span<const ObjectId> rest = holders_; !rest.empty();) {
      const std::span batch = rest.first(std::min(rest.size(), kReferencesPerBatch));
      rest = rest.subspan(batch.size());
      SUNDA_RETURN_IF_ERROR(ReadField(field, batch));
      if (kind == Kind::kRef) {
        SUNDA_RETURN_IF_ERROR(AddRecords());
        for (uint64_t& value : values_) value = Reach(static_cast<ObjectId>(value), part.target);
      }
      for (size_t i = 0; i < batch.size(); ++i) StoreRaw(place(batch[i]), kind, values_[i]);
    }
    return absl::OkStatus();
  }

  absl::Status ReadField(const Field& field, std::span<const ObjectId> holders) {
    values_.resize(holders.size());
    if (!field.is_static) return heap_.table().ReadField(field, holders, values_);
    const Value value = heap_.host.LoadStatic(field);
    values_[0] = value.bits;
    if (field.type.kind != Kind::kRef || value.bits == 0) return absl::OkStatus();
    const absl::StatusOr<ObjectId> id = heap_.table().Intern(value);
    heap_.host.Release(value);
    values_[0] = id.value_or(0);
    return id.status();
  }

  absl::Status GatherReferences(const Part& part) {
    SUNDA_RETURN_IF_ERROR(Watch(part));
    runs_.clear();
    ids_.clear();
    for (const ObjectId id : holders_) {
      Object& array = heap_.objects[id];
      const bool is_new = array.elements == 0;
      array.elements = array.record + sizeof(ArrayRecord);
      const std::span elements = References(array);
      if (is_new) std::ranges::fill(elements, GatheredHeap::kUnread);
      if (!part.use.reads) continue;
      if (elements[0] != GatheredHeap::kUnread) {
        for (const uint32_t record : elements) Reach(heap_.ObjectAt(record), part.target);
        continue;
      }
      for (size_t first = 0; first < elements.size();) {
        const size_t count = std::min(elements.size() - first, kReferencesPerBatch - ids_.size());
        runs_.push_back({id, static_cast<int32_t>(first), static_cast<int32_t>(count)});
        ids_.resize(ids_.size() + count);
        first += count;
        if (ids_.size() == kReferencesPerBatch) SUNDA_RETURN_IF_ERROR(ReadReferences(part.target));
      }
    }
    return runs_.empty() ? absl::OkStatus() : ReadReferences(part.target);
  }

  // Those of `runs_`, which it empties. `ids_` has room for them.
  absl::Status ReadReferences(uint32_t region) {
    SUNDA_RETURN_IF_ERROR(
        heap_.table().ReadElements(Kind::kRef, runs_, std::as_writable_bytes(std::span(ids_))));
    SUNDA_RETURN_IF_ERROR(AddRecords());
    const ObjectId* next = ids_.data();
    for (const ElementRun& run : runs_) {
      for (uint32_t& element : References(heap_.objects[run.array]).subspan(run.first, run.count)) {
        element = Reach(*next++, region);
      }
    }
    runs_.clear();
    ids_.clear();
    return absl::OkStatus();
  }

  std::span<uint32_t> References(const Object& array) const {
    return {reinterpret_cast<uint32_t*>(image_.at(array.elements)),
            static_cast<size_t>(array.length)};
  }

  absl::Status GatherPrimitives(const Part& part) {
    const size_t max_copied = heap_.table().max_copied_bytes() / SizeOf(part.kind);
    const auto is_pinned = [&](ObjectId id) {
      const Object& array = heap_.objects[id];
      return array.pin != ArrayList::kNone || std::cmp_greater(array.length, max_copied);
    };
    for (const ObjectId id : holders_) {
      if (is_pinned(id)) SUNDA_RETURN_IF_ERROR(Pin(id, part.use, /*writes_every_item=*/false));
    }
    std::erase_if(holders_, is_pinned);
    SUNDA_RETURN_IF_ERROR(Watch(part));
    // Up to three kinds have one size, and a batch is of one kind.
    while (true) {
      std::erase_if(holders_, [&](ObjectId id) { return heap_.objects[id].elements != 0; });
      if (holders_.empty()) return absl::OkStatus();
      SUNDA_RETURN_IF_ERROR(CopyElements(heap_.objects[holders_[0]].element()));
    }
  }

  absl::Status CopyElements(Kind kind) {
    runs_.clear();
    uint64_t bytes = 0;
    for (const ObjectId id : holders_) {
      const Object& array = heap_.objects[id];
      if (array.element() != kind) continue;
      runs_.push_back({id, 0, array.length});
      bytes += uint64_t{1} * array.length * SizeOf(kind);
    }
    SUNDA_ASSIGN_OR_RETURN(const uint32_t begin, Append(bytes));
    uint32_t next = begin;
    for (const ElementRun& run : runs_) {
      heap_.objects[run.array].elements = next;
      heap_.copied.push_back(run.array);
      next += run.count * SizeOf(kind);
    }
    return heap_.table().ReadElements(kind, runs_, {image_.at(begin), bytes});
  }

  absl::Status Pin(ObjectId id, HeapUse use, bool writes_every_item) {
    Object& array = heap_.objects[id];
    if (array.pin == ArrayList::kNone) {
      SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(Budget::kBytesPerPinnedArray));
      heap_.pinned.push_back(id);
      array.pin = arrays_.Add(Value(), array.element(), array.length);
    }
    arrays_.Use(array.pin, use, writes_every_item);
    return absl::OkStatus();
  }

  absl::Status BorrowHandlesOfPinned() {
    if (heap_.pinned.empty()) return absl::OkStatus();
    std::vector<Value> handles(heap_.pinned.size());
    SUNDA_RETURN_IF_ERROR(heap_.table().LendHandles(heap_.pinned, handles));
    for (size_t i = 0; i < handles.size(); ++i) arrays_.arrays[i].array = handles[i];
    return absl::OkStatus();
  }

  void NoteUse(ObjectId id, HeapUse use) {
    Object& array = heap_.objects[id];
    array.use |= use;
    array.has_mere_reader |= !use.changes() && use.reads;
  }

  bool AreReadsApartFromWrites(std::span<const Value> steps) {
    const auto has_both = [](const Object& array) {
      return array.use.changes() && array.has_mere_reader && array.element() != Kind::kRef;
    };
    if (std::ranges::any_of(heap_.objects, has_both)) return false;
    if (heap_.pinned.empty() || !heap_.arrays_can_overlap()) return true;
    // Different arrays of this host may overlap, and all that the kernel touches are pinned.
    std::vector<Value> changed;
    std::vector<Value> read;
    for (const PinnedArray& pinned : arrays_.arrays) {
      (pinned.writes ? changed : read).push_back(pinned.array);
    }
    for (const uint32_t step : layout_.only_read_steps) {
      if (steps[step].bits != 0) read.push_back(steps[step]);
    }
    return !OverlapFinder(heap_.host).MayOverlap(changed, read);
  }

  absl::Status Watch(const Part& part) {
    if (!part.use.changes() || holders_.empty()) return absl::OkStatus();
    uint64_t pending_bytes = holders_.size() * Budget::kBytesPerChangedField;
    if (part.field == nullptr) {
      for (const ObjectId id : holders_) {
        pending_bytes +=
            heap_.objects[id].length * (SizeOf(part.kind) + Budget::kBytesPerChangedElement);
      }
    }
    SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(pending_bytes));
    heap_.Watch(part.field, holders_);
    return absl::OkStatus();
  }

  // Returns the object's record.
  uint32_t Reach(ObjectId id, uint32_t region) {
    if (id != 0 && region != HeapLayout::kNoRegion) {
      std::vector<bool>& members = members_[region];
      if (id >= members.size()) members.resize(2 * heap_.objects.size());
      if (!members[id]) {
        members[id] = true;
        if (waiting_[region].empty()) ready_.push(region);
        waiting_[region].push_back(id);
      }
    }
    return heap_.objects[id].record;
  }

  // Returns whether the reference there has been read.
  bool ReachAgain(const std::byte* place, uint32_t region) {
    const auto record = static_cast<uint32_t>(LoadRaw(place, Kind::kRef));
    if (record == GatheredHeap::kUnread) return false;
    Reach(heap_.ObjectAt(record), region);
    return true;
  }

  // For the objects that the table has met since the last time.
  absl::Status AddRecords() {
    const auto first = static_cast<ObjectId>(heap_.objects.size());
    shapes_.resize(heap_.table().size() - first);
    if (shapes_.empty()) return absl::OkStatus();
    SUNDA_RETURN_IF_ERROR(heap_.budget.Spend(shapes_.size() * Budget::kBytesPerObject));
    SUNDA_RETURN_IF_ERROR(heap_.table().Describe(first, shapes_));
    heap_.objects.resize(first + shapes_.size());
    const std::span<Object> added = std::span(heap_.objects).subspan(first);
    uint64_t end = image_.size();
    for (size_t i = 0; i < added.size(); ++i) {
      const auto [type, length] = shapes_[i];
      added[i] = {&RowOf(*type), static_cast<uint32_t>(end), length};
      end += added[i].row->record_bytes;
      // A later region may want the references, which must follow the record.
      if (type->element == Kind::kRef && holds_references_) end += (length + uint64_t{1}) / 2 * 8;
    }
    SUNDA_RETURN_IF_ERROR(Append(end - image_.size()).status());
    for (const Object& object : added) {
      std::byte* const record = image_.at(object.record);
      std::memset(record, 0, object.row->record_bytes);
      StoreRaw(record + offsetof(ArrayRecord, class_number), Kind::kI32, object.row->number);
      StoreRaw(record + offsetof(ArrayRecord, length), Kind::kI32, object.length);
      MarkUnread(object.record, object.row->slots, /*is_static=*/false);
    }
    return absl::OkStatus();
  }

  void MarkUnread(uint32_t record, std::span<const HeapLayout::Slot> slots, bool is_static) {
    for (const auto [field, offset] : slots) {
      if (field->type.kind == Kind::kRef && field->is_static == is_static) {
        StoreRaw(image_.at(record + offset), Kind::kRef, GatheredHeap::kUnread);
      }
    }
  }

  // Spares the shared table's lock.
  const ClassTable::Row& RowOf(const Class& type) {
    if (last_row_ == nullptr || last_row_->type != &type) {
      const ClassTable::Row*& row = rows_[&type];
      if (row == nullptr) row = &heap_.classes->RowOf(type);
      last_row_ = row;
    }
    return *last_row_;
  }

  const HeapLayout& layout_;
  GatheredHeap& heap_;
  HeapImage& image_;
  ArrayList& arrays_;
  const bool holds_references_;
  const uint64_t copies_;  // Of the image: GatheredHeap::before is one.

  std::vector<ObjectId> object_of_;             // By step, for the roots and parameters.
  std::vector<std::vector<bool>> members_;      // By region and id.
  std::vector<std::vector<ObjectId>> waiting_;  // By region: members that have not been looked at.
  std::queue<uint32_t> ready_;                  // The regions at which objects are waiting.
  std::unordered_map<const Class*, const ClassTable::Row*> rows_;
  const ClassTable::Row* last_row_ = nullptr;

  // Of the part that is being gathered.
  std::vector<ObjectId> holders_;
  std::vector<uint64_t> values_;
  std::vector<ElementRun> runs_;
  std::vector<ObjectId> ids_;
  std::vector<ObjectShape> shapes_;
};

}  // namespace

absl::Status Gather(const KernelInterface& kernel, std::span<const Value> steps,
                    uint32_t class_rows, GatheredHeap& heap, ArrayList& arrays) {
  return Gatherer(kernel.heap, heap, arrays).Run(kernel, steps, class_rows);
}

}  // namespace sunda

// The host's objects that have records in a launch heap: what runtime/heap/gather.h makes, and
// runtime/heap/write_back.h reads.

#ifndef SUNDA_RUNTIME_HEAP_GATHERED_HEAP_H_
#define SUNDA_RUNTIME_HEAP_GATHERED_HEAP_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph/signature.h"
#include "runtime/heap/array_list.h"
#include "runtime/heap/budget.h"
#include "runtime/heap/class_table.h"
#include "runtime/heap/heap_image.h"
#include "runtime/host.h"

namespace sunda {

class GatheredHeap {
 public:
  // Stands for a reference that the kernel does not read, and that was not gathered. It is no
  // record's offset, so whatever the kernel stores there is a change.
  static constexpr uint32_t kUnread = 8;

  struct Object {
    const ClassTable::Row* row = nullptr;
    uint32_t record = 0;
    int32_t length = 0;
    uint32_t elements = 0;            // Their offset, if they are in the image.
    uint32_t pin = ArrayList::kNone;  // Or else their index in the ArrayList.
    // Of the elements, among the parameters and regions that lead to the array.
    HeapUse use;
    bool has_mere_reader = false;
    bool is_updated = false;  // An Update is about all its elements.

    Kind element() const { return row->type->element; }
    // The field, or if that is null any elements of that kind.
    bool Has(const Field* field, Kind kind) const {
      if (field == nullptr) return length > 0 && IsAccessibleAs(element(), kind);
      return element() == Kind::kVoid && row->type->HasFieldsOf(field->owner);
    }
  };

  // What the kernel may change, of the objects watched[begin] up to watched[end].
  struct Watched {
    const Field* field;  // Null for the elements.
    size_t begin;
    size_t end;
  };

  // Values that lie side by side in the image.
  struct Places {
    uint32_t first;
    Kind kind;
    int32_t count;

    uint32_t offset(int32_t index) const { return first + index * SizeOf(kind); }
  };

  // An atomic or volatile update of one object, which is made in the image.
  struct Update {
    const HeapLayout::Update* place;
    ObjectId object;
    WriteMode mode;
    bool is_marked;  // Its places start with a value that the kernel never stores.

    // The indices that it is about, from the first up to the second.
    std::pair<int32_t, int32_t> Range(Places places) const {
      if (place->index == HeapLayout::kAnyIndex) return {0, places.count};
      if (place->index < 0 || place->index >= places.count) return {0, 0};
      return {place->index, place->index + 1};
    }
  };

  // Without `classes` it stays empty, and serves to make the objects of items that deoptimized.
  GatheredHeap(Host& host, ClassTable* classes, uint64_t max_bytes = 0)
      : host(host), classes(classes), budget(max_bytes) {}
  GatheredHeap(const GatheredHeap&) = delete;
  GatheredHeap& operator=(const GatheredHeap&) = delete;

  // A kernel that only needs a stack does without.
  ObjectTable& table() {
    if (table_ == nullptr) {
      table_ = host.NewObjectTable();
      if (budget.is_limited()) table_->SpareOtherThreads();
    }
    return *table_;
  }

  bool arrays_can_overlap() const { return table_ != nullptr && table_->max_copied_bytes() == 0; }

  ObjectId ObjectAt(uint32_t record) const;
  // Of the field, or of the elements if it is null.
  Places PlacesOf(const Field* field, ObjectId id) const;
  void Watch(const Field* field, std::span<const ObjectId> ids);

  Host& host;
  ClassTable* const classes;
  Budget budget;
  HeapImage image;
  // By id, which is also the order of their records. The first is null, and has the static fields.
  std::vector<Object> objects = {Object()};
  std::vector<ObjectId> parameters;  // For each parameter that is not a scalar.
  std::vector<ObjectId> pinned;      // In the order of the ArrayList.
  std::vector<ObjectId> copied;      // The arrays of primitives whose elements are in the image.

  // False if the layout has `reads_apart_from_writes`, and that could not be shown.
  bool suits_kernel = true;
  // What the kernel may do to each field, of any of these objects.
  std::unordered_map<const Field*, HeapUse> field_uses;

  std::vector<Watched> watches;
  std::vector<ObjectId> watched;
  HeapImage before;             // The records as the host last had them, if there are watches.
  std::vector<Update> updates;  // In the order of HeapLayout::updates.
  // The new objects that the host got while the kernel ran, by record. They are the last of
  // `objects`, in no order.
  std::unordered_map<uint32_t, ObjectId> published;

  // The records end where the arena begins, and scratch memory comes after that.
  uint32_t arena_begin = 0;
  uint32_t arena_end = 0;

 private:
  std::unique_ptr<ObjectTable> table_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_GATHERED_HEAP_H_

// The host's objects that have records in a launch heap: what runtime/gather.h makes, and
// runtime/write_back.h reads.

#ifndef SUNDA_RUNTIME_GATHERED_HEAP_H_
#define SUNDA_RUNTIME_GATHERED_HEAP_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/check.h"
#include "runtime/array_list.h"
#include "runtime/budget.h"
#include "runtime/class_table.h"
#include "runtime/heap_image.h"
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

    Kind element() const { return row->type->element; }
  };

  // A part that the kernel may change, of the objects watched[begin] up to watched[end].
  struct Watch {
    const HeapLayout::Part* part;
    size_t begin;
    size_t end;
  };

  // Without `classes` it stays empty, and serves to make the objects of items that left.
  GatheredHeap(Host& host, ClassTable* classes, uint64_t max_bytes = 0)
      : host(host), classes(classes), budget(max_bytes) {}
  GatheredHeap(const GatheredHeap&) = delete;
  GatheredHeap& operator=(const GatheredHeap&) = delete;

  // A kernel that only needs a stack does without.
  ObjectTable& table() {
    if (table_ == nullptr) table_ = host.NewObjectTable();
    return *table_;
  }

  bool arrays_can_overlap() const { return table_ != nullptr && table_->max_copied_bytes() == 0; }

  ObjectId ObjectAt(uint32_t record) const {
    const auto found = std::ranges::lower_bound(objects, record, {}, &Object::record);
    SUNDA_CHECK(found != objects.end() && found->record == record);
    return static_cast<ObjectId>(found - objects.begin());
  }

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

  std::vector<Watch> watches;
  std::vector<ObjectId> watched;
  HeapImage before;  // The records as they were gathered, if there are watches.

  // The records end where the arena begins, and scratch memory comes after that.
  uint32_t arena_begin = 0;
  uint32_t arena_end = 0;

 private:
  std::unique_ptr<ObjectTable> table_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GATHERED_HEAP_H_

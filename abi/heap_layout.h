// The launch heap of one kernel: how its records are laid out, and what must be gathered into it.
//
// On a device a reference is the byte offset of a record, and one object has one record. Records
// are aligned to 8 bytes, and hold only the fields that the kernel uses. The heap is smaller than
// 2 GiB, and has in this order:
//
//   a HeapHeader, whose first bytes are the record of null
//   the static fields
//   the class table, at HeapLayout::class_table
//   the records of the gathered objects, the arena and the items' scratch memory, in any order
//   HeapLayout::padding bytes, since a kernel may read a field of any record before it is sure that
//   the object has one

#ifndef SUNDA_ABI_HEAP_LAYOUT_H_
#define SUNDA_ABI_HEAP_LAYOUT_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "graph/symbols.h"

namespace sunda {

// In place of the index of one of the prologue's steps.
inline constexpr uint32_t kNoStep = UINT32_MAX;

// The record of any other object has `class_number` alone, and then its fields.
struct ArrayRecord {
  uint32_t class_number;  // A row of the class table.
  int32_t length;
  // A device address. References are never reached through it: they follow the record at once, as
  // do the elements of every array that a kernel allocates.
  uint64_t elements;
};

struct HeapHeader {
  ArrayRecord null;  // Zeros.
  // Offsets. A kernel allocates what outlives an item by adding to `arena_top` atomically, even
  // past `arena_end`. Neither the arena nor scratch memory need be zero.
  uint64_t arena_top;
  uint64_t arena_end;
};

// What a kernel may do to a field or to elements.
struct HeapUse {
  bool reads = false;
  bool writes = false;
  // It adds atomically and ignores the old value. Unless it also writes, the change is written back
  // by an atomic add, so that other threads lose none of theirs.
  bool adds = false;
  bool stores_plainly = false;  // Some of its writes are neither atomic nor volatile.

  bool changes() const { return writes || adds; }
  void operator|=(HeapUse other) {
    *this = {reads || other.reads, writes || other.writes, adds || other.adds,
             stores_plainly || other.stores_plainly};
  }
};

struct HeapLayout {
  static constexpr uint32_t kNoRegion = UINT32_MAX;
  static constexpr int32_t kAnyIndex = INT32_MIN;
  // See `marks_stores`. An i32 has its low bytes.
  static constexpr int64_t kUnwritten = 0x6d3a'91c7'b54e'28f3;

  struct Slot {
    const Field* field;
    uint32_t offset;  // In the record; of a static field, in the heap.
  };

  // A field, or the elements, of the objects in a region.
  struct Part {
    const Field* field;  // Null for the elements.
    Kind kind;           // Elements of another size or type than this are not meant.
    HeapUse use;
    uint32_t target = kNoRegion;  // Of references: the region of the objects that they name.
  };

  // Objects that the kernel does not tell apart. An object may be in several regions, and need not
  // have all of a region's parts.
  struct Region {
    std::vector<Part> parts;
  };

  // An object that the prologue computes. The kernel gets it as a parameter, if at all.
  struct Root {
    uint32_t step;
    uint32_t region;
  };

  // A place that other threads may synchronize through: the kernel changes it by an atomic op or a
  // volatile store.
  struct Update {
    const Field* field;  // Null for elements.
    Kind kind;
    uint32_t region = kNoRegion;  // Of the objects, unless the field is static,
    uint32_t step = kNoStep;      // or the array is a parameter.
    int32_t index = kAnyIndex;    // Of the element, if it is a constant.
    bool may_be_new = false;      // The object may be one that the kernel has allocated.
    // Indices into `updates`, perhaps its own: a thread that sees this one must see those too.
    std::set<uint32_t> earlier;

    bool operator==(const Update&) const = default;
  };

  // The size of the record of an object that is no array.
  uint32_t RecordBytes(const Class& type) const;
  // Row n of the class table is at `class_table + n * class_row_bytes()`. Bit t of it says whether
  // objects of that class are instances of tests[t].
  uint32_t class_row_bytes() const { return static_cast<uint32_t>(tests.size() + 31) / 32 * 4; }

  std::vector<Slot> slots;

  // Row 0 is for null, and is zeros. These classes have the rows from 1 on, and the runtime adds
  // one for each other class that it meets.
  std::vector<const Class*> classes;
  std::vector<const Class*> tests;
  uint32_t class_table = sizeof(HeapHeader);
  uint32_t padding = 0;

  // Gathering starts at the roots and the static fields, and follows the parts that are read.
  std::vector<Root> roots;
  std::vector<Part> statics;
  std::vector<Region> regions;

  // The kernel assumes that the arrays of primitives that it only reads, as a parameter or in a
  // region, share no memory with those that it changes. Gathering finds out whether they do.
  bool reads_apart_from_writes = false;
  // The steps of those parameters. Thanks to the assumption, the kernel may not even load from one.
  std::set<uint32_t> only_read_steps;

  // In an order that fits every path through an item, if one does.
  std::vector<Update> updates;
  // What the kernel does to the parameters among them, by step.
  std::map<uint32_t, HeapUse> updated_arrays;
  // No update stores kUnwritten in an i32 or an i64. A place that is only stored to can then start
  // with that, so that even a store of the host's value shows.
  bool marks_stores = false;
  bool shares_heap = false;  // As in Policy.
  // The device uses pinned arrays in place, and other threads see an item's writes in order.
  bool writes_in_order = false;

  bool uses_scratch = false;  // See LaunchHeader.
  // A guess at how much of the arena an item takes; 0 if it takes none.
  uint32_t arena_bytes_per_item = 0;
};

// For a message.
std::string NameOf(const HeapLayout::Update& update);

// Calls that are not inlined keep their frames in the upper half of an item's scratch memory, or in
// this much of it. The innermost frame has the lowest offset.
inline constexpr uint32_t kMaxStackBytes = 1 << 20;

// Slots of 8 bytes follow, each with a value in its low bytes; a condition is an i32.
struct StackFrameHeader {
  uint32_t site;  // Indexes KernelInterface::calls.
  uint32_t unused;
};

}  // namespace sunda

#endif  // SUNDA_ABI_HEAP_LAYOUT_H_

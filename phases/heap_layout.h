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

#ifndef SUNDA_PHASES_HEAP_LAYOUT_H_
#define SUNDA_PHASES_HEAP_LAYOUT_H_

#include <cstdint>
#include <set>
#include <vector>

#include "graph/symbols.h"

namespace sunda {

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

  bool changes() const { return writes || adds; }
};

struct HeapLayout {
  static constexpr uint32_t kNoRegion = UINT32_MAX;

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

  bool uses_scratch = false;  // See LaunchHeader.
  // A guess at how much of the arena an item takes; 0 if it takes none.
  uint32_t arena_bytes_per_item = 0;
};

// Calls that are not inlined keep their frames in the upper half of an item's scratch memory, or in
// this much of it. The innermost frame has the lowest offset.
inline constexpr uint32_t kMaxStackBytes = 1 << 20;

// Slots of 8 bytes follow, each with a value in its low bytes; a condition is an i32.
struct StackFrameHeader {
  uint32_t site;  // Indexes KernelInterface::calls.
  uint32_t unused;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_HEAP_LAYOUT_H_

// The objects that a kernel made and the host must now have: those in the arena, those in the
// scratch memory of items that deoptimized, and those that were never allocated at all.
//
// Records are taken as a copying collector takes them: only what is reachable, breadth first, and
// leaving in each a mark that says which new object it became.

#ifndef SUNDA_RUNTIME_HEAP_NEW_OBJECTS_H_
#define SUNDA_RUNTIME_HEAP_NEW_OBJECTS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "runtime/heap/gathered_heap.h"
#include "runtime/heap/pending_writes.h"

namespace sunda {

// A reference on its way to the host. The low bits say what the others are.
struct Reference {
  enum Sort : uint8_t {
    kRecord,  // All the bits are an offset in the launch heap.
    kNew,     // An index into NewObjects::shapes.
    kStep,    // The prologue's step that has the object.
  };

  static constexpr uint32_t Make(Sort sort, uint64_t index) {
    return static_cast<uint32_t>(index << 2 | sort);
  }
  static constexpr Sort SortOf(uint32_t reference) { return static_cast<Sort>(reference & 3); }
  static constexpr uint32_t IndexOf(uint32_t reference) { return reference >> 2; }
};

struct NewObjects {
  std::vector<ObjectShape> shapes;
  PendingWrites contents;  // Objects are indices into `shapes`, and references are References.
};

// Brings those bytes of the image up to date with a device's memory.
using Fetch = absl::FunctionRef<absl::Status(uint32_t offset, uint64_t bytes)>;
inline absl::Status FetchNothing(uint32_t /*offset*/, uint64_t /*bytes*/) {
  return absl::OkStatus();
}

// Takes new objects from the records at or after `begin`.
class Collector {
 public:
  struct Taken {
    uint32_t record;
    uint32_t index;
    const ClassTable::Row* row;
  };

  Collector(const GatheredHeap* heap, uint32_t begin, Fetch fetch, NewObjects& objects)
      : heap_(heap), begin_(begin), fetch_(fetch), objects_(objects) {}

  // Gives a Reference to a new object for one to such a record, and any other back as it is.
  uint32_t Take(uint32_t reference);
  // Those bytes of the image. Null once a fetch has failed.
  std::byte* Read(uint32_t offset, uint64_t bytes);
  // Takes the contents of what has been taken, and so on. An error is the first of `fetch`.
  absl::Status Finish();
  // Each has lost its class number.
  const std::vector<Taken>& taken() const { return taken_; }

 private:
  void TakeFields(Taken object);
  void TakeElements(Taken array);

  const GatheredHeap* heap_;  // Null if the kernel has no launch heap.
  const uint32_t begin_;
  Fetch fetch_;
  NewObjects& objects_;
  std::vector<Taken> taken_;
  size_t finished_ = 0;  // How many of them have had their contents taken.
  absl::Status status_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_NEW_OBJECTS_H_

// A host's objects, many at a time: how a launch heap is gathered and written back.
//
// A table numbers the objects that it meets, densely and in the order in which it meets them, and
// keeps them alive. One object has one id. Each function takes a batch, so that a host whose calls
// are dear crosses into its language once for each; batches are never empty.
//
// A table is used on the thread of the Host that made it, and never while arrays are pinned. The
// language's code may run between two calls, and may launch kernels that have tables of their own.
// Nothing here runs that code or throws. An error is kResourceExhausted unless it is said
// otherwise, and ends the table's use.

#ifndef SUNDA_RUNTIME_OBJECT_TABLE_H_
#define SUNDA_RUNTIME_OBJECT_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "graph/symbols.h"
#include "graph/types.h"

namespace sunda {

using ObjectId = uint32_t;  // 0 is null.

struct ObjectShape {
  const Class* type = nullptr;
  int32_t length = 0;  // Zero unless it is an array.
};

// Consecutive elements of one array.
struct ElementRun {
  ObjectId array;
  int32_t first;
  int32_t count;  // Never zero.
};

enum class WriteMode : uint8_t {
  kStore,
  kAdd,  // Atomically, to each i32 or i64 by itself.
  // The same, or to a reference. Each value follows the one that is expected there, and the error
  // is kAborted at the first place that has another.
  kCompareAndSet,
};

constexpr size_t ValuesPerPlace(WriteMode mode) {
  return mode == WriteMode::kCompareAndSet ? 2 : 1;
}

// Values cross as they are stored, but that a reference is an ObjectId: a field's in the low bytes
// of 8, of which the others mean nothing, and elements side by side, SizeOf(kind) bytes each.
class ObjectTable {
 public:
  virtual ~ObjectTable() = default;

  // The id that the next new object will get. It starts at 1.
  virtual ObjectId size() const = 0;
  // `reference` is not null, and only lent.
  virtual absl::StatusOr<ObjectId> Intern(Value reference) = 0;
  // A handle of the caller's own. `object` is not null.
  virtual Value NewHandle(ObjectId object) = 0;
  // Handles that stay the table's, and last as long as it does. No object is null.
  virtual absl::Status LendHandles(std::span<const ObjectId> objects, std::span<Value> handles) = 0;
  // Of the objects from `first` on.
  virtual absl::Status Describe(ObjectId first, std::span<ObjectShape> shapes) = 0;

  // All `objects` have the field, which is not static. Reading a reference interns its object.
  virtual absl::Status ReadField(const Field& field, std::span<const ObjectId> objects,
                                 std::span<uint64_t> values) = 0;
  // `kind` is the Class::element of every run's array. `elements` has those of all runs in order.
  virtual absl::Status ReadElements(Kind kind, std::span<const ElementRun> runs,
                                    std::span<std::byte> elements) = 0;

  // A thread that sees a write of one batch also sees those of all earlier batches. Nothing is
  // checked: the field may be a final one of a new object, and arrays admit what is stored.
  virtual absl::Status WriteField(const Field& field, WriteMode mode,
                                  std::span<const ObjectId> objects,
                                  std::span<const uint64_t> values) = 0;
  virtual absl::Status WriteElements(Kind kind, WriteMode mode, std::span<const ElementRun> runs,
                                     std::span<const std::byte> elements) = 0;

  // Makes objects as Host::New and Host::NewArray do. They get the ids from size() on.
  virtual absl::Status Allocate(std::span<const ObjectShape> shapes) = 0;
  // Whether new objects of about that size in all would leave memory to spare. Asking takes none.
  virtual bool HasRoomFor(uint64_t /*bytes*/) { return true; }

  // An array of primitives that the kernel reaches through the heap is copied, and not pinned, if
  // it is no larger than this. It must be 0 for a host whose arrays can overlap.
  virtual size_t max_copied_bytes() const = 0;
  // Whether Host::Pin gives the elements themselves, and not a copy.
  virtual bool pins_in_place() const { return true; }
  // From now on, it fails rather than hold up other threads to get memory.
  virtual void SpareOtherThreads() {}
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_OBJECT_TABLE_H_

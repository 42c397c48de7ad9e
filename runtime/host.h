// What the runtime asks of a language's live heap. The compiler's questions are in graph/program.h.
//
// A Host is called only on the thread that passed it to Sunda, and is not kept after that call.
//
// References are opaque handles. Two different handles may name one object, so they are compared
// with SameObject. Every reference that a Host returns, from LoadStatic and in a Completion too, is
// a handle of the caller's own, who gives it back with Release. Sunda holds few at a time, however
// long it runs, but for one to each object of a launch heap. A reference that is passed to a Host
// is only lent.
//
// As in the graph, accesses are unchecked: the array, object or receiver is not null, and an index
// is in bounds.

#ifndef SUNDA_RUNTIME_HOST_H_
#define SUNDA_RUNTIME_HOST_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "graph/graph.h"
#include "graph/heap_view.h"
#include "graph/symbols.h"
#include "graph/types.h"
#include "runtime/object_table.h"

namespace sunda {

// How something that may throw ended.
struct Completion {
  Value value;      // Zero if it threw or has no result.
  Value exception;  // Null unless it threw.

  bool threw() const { return exception.bits != 0; }
};

struct StackFrame {
  const Method* method;
  int line;  // 0 if unknown.
};

// An atomic, sequentially consistent change to an i32, an i64 or, but for kAdd, a reference.
struct AtomicUpdate {
  enum Sort : uint8_t { kAdd, kExchange, kCompareExchange };

  Sort sort;
  Value value;
  Value expected;  // Of kCompareExchange. References are compared by identity.
};

// An array of primitives whose elements a kernel is about to use.
struct PinnedArray {
  Value array;
  Kind element = Kind::kVoid;
  int32_t length = 0;  // Never zero.
  bool writes = false;
  void* elements = nullptr;  // Set by Host::Pin, and aligned to the element's size.
  // It writes only by atomic adds. A host that pins a copy must add the differences back,
  // atomically.
  bool only_adds = false;
  // Set by Host::Pin instead, if the host keeps the elements in the memory of the launch's device,
  // which is a `cuda` one. They are then used there, and nothing is copied.
  uint64_t resident = 0;
  // Only the elements from `begin` up to `end` are used, so a host that copies may skip the rest.
  int32_t begin = 0;
  int32_t end = length;

  size_t bytes() const { return static_cast<size_t>(length) * SizeOf(element); }
};

class Host : public HeapView {
 public:
  // Handles. Neither is given null.
  virtual Value Duplicate(Value reference) = 0;
  virtual void Release(Value reference) = 0;

  // Types.
  virtual Kind ElementKind(Value object) = 0;  // kVoid if it is not an array.
  // Asked of every array argument of every call: override it if ElementKind is slow.
  virtual bool IsArrayOf(Value object, Kind element) { return ElementKind(object) == element; }

  // Whether the language checks every access before it makes it. If not the interpreter does, and
  // throws for one through null, out of bounds, or to elements of another kind.
  virtual bool ChecksAccesses() { return false; }
  // Asked before the interpreter uses an element of an array of primitives. A host that keeps it on
  // a device fetches it. If that fails the access throws, and the host's owner reports the loss.
  virtual bool Reach(Value /*array*/, int32_t /*index*/) { return true; }

  // Whether Pin will say that the array is `resident`, and only a device's kernels can update it.
  virtual bool IsResident(Value /*array*/) { return false; }
  // Whether two different arrays may share memory.
  virtual bool ArraysCanOverlap() { return true; }

  // Elements and fields. A narrow kind stores the value's low bytes, and loads as Value::Stored.
  virtual Value LoadElement(Value array, int32_t index, Kind kind) = 0;
  virtual Completion StoreElement(Value array, int32_t index, Kind kind, Value value) = 0;
  Value LoadReference(Value array, int32_t index) final {
    return LoadElement(array, index, Kind::kRef);
  }
  virtual void StoreField(Value object, const Field& field, Value value) = 0;
  virtual void StoreStatic(const Field& field, Value value) = 0;
  // These give the old value. The array admits the new one. `object` is null for a static field.
  // One that throws, for want of stack or memory, has changed nothing.
  virtual Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) = 0;
  virtual Completion UpdateField(Value object, const Field& field, AtomicUpdate update) = 0;

  // An empty table, for a launch whose kernel uses objects. It is gone before that launch returns.
  // Override it if the functions above are too slow to call for each of many objects.
  virtual std::unique_ptr<ObjectTable> NewObjectTable();

  // Calls. The receiver, if any, is the first argument. The callee may call Sunda again.
  // Whether a callee that has a body should go to Call or CallVirtual all the same, and not be
  // interpreted. What happens in it then never gets into a Profile.
  virtual bool PrefersToRun(const Method& /*callee*/) { return false; }
  // Whether they can run that callee, though it has a body. They then get the calls for which the
  // interpreter has no more frames, so recursion goes as deep as the host's own stack allows.
  virtual bool CanRun(const Method& /*callee*/) { return false; }
  virtual Completion Call(const Method& method, std::span<const Value> arguments) = 0;
  virtual Completion CallVirtual(const Method& method, std::span<const Value> arguments) = 0;

  virtual Completion Initialize(const Class& type) = 0;
  // The object's fields are zero, and no constructor has run.
  virtual Completion New(const Class& type) = 0;
  // `lengths` are i32s, outermost first. A negative one is the host's to throw for.
  virtual Completion NewArray(const Class& type, std::span<const Value> lengths) = 0;

  virtual void MonitorEnter(Value object) = 0;
  virtual Completion MonitorExit(Value object) = 0;

  // The exception for a failed Check of `method`, never null. `details` are as Trap lists them.
  virtual Value MakeException(const Method& method, TrapInfo trap,
                              std::span<const Value> details) = 0;
  // Says which interpreted frames, innermost first, were running when `exception` was raised: by a
  // Check, by one of the functions above, or by a Throw that does not just pass on what was caught.
  virtual void AttachFrames(Value exception, std::span<const StackFrame> frames) = 0;

  // Makes the elements of all `arrays`, which are distinct objects, stay in place until Unpin. Any
  // thread may use them meanwhile, and no other function of the Host is called. If it fails,
  // nothing is pinned.
  virtual absl::Status Pin(std::span<PinnedArray> arrays) = 0;
  // `writes` and `only_adds` have been cleared if the device failed before it changed any array.
  virtual void Unpin(std::span<const PinnedArray> arrays) = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HOST_H_

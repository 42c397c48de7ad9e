// Gives the host what a kernel did to its launch heap.
//
// The parts that the kernel may have changed are compared with what was gathered, and only those
// that differ are written. The new objects that those or `roots` lead to are allocated and filled
// first, so that no other thread can see one half made. Then come the plain writes, and last the
// atomic and volatile ones, in the order of HeapLayout::updates.

#ifndef SUNDA_RUNTIME_HEAP_WRITE_BACK_H_
#define SUNDA_RUNTIME_HEAP_WRITE_BACK_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "runtime/heap/gathered_heap.h"
#include "runtime/heap/new_objects.h"

namespace sunda {

// `objects` are those already taken from items that deoptimized. `roots` come as References, and
// are left as ObjectIds. `steps` are the prologue's values. Returns how many bytes it wrote. An
// error is kDataLoss if an old object may have changed.
absl::StatusOr<uint64_t> WriteBack(GatheredHeap& heap, NewObjects objects,
                                   std::span<uint32_t> roots, std::span<const Value> steps);

// The same for a kernel that has paused and will go on, unless it has made no update since the last
// time. After any error the heap is of no further use.
absl::StatusOr<uint64_t> WriteBackSoFar(GatheredHeap& heap);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_WRITE_BACK_H_

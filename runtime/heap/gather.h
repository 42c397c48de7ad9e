// Copies what a kernel can touch of the host's heap into records.
//
// Each region of the HeapLayout has a list of the objects that have reached it and have not been
// looked at. A step takes one whole list and reads each of the region's parts for it, in one batch;
// the references that it reads put their objects on the list of the part's target. An object comes
// to a region once, so the time is linear, and it gets its record when it is first seen.

#ifndef SUNDA_RUNTIME_HEAP_GATHER_H_
#define SUNDA_RUNTIME_HEAP_GATHER_H_

#include <span>

#include "abi/kernel_interface.h"
#include "absl/status/status.h"
#include "runtime/heap/array_list.h"
#include "runtime/heap/gathered_heap.h"

namespace sunda {

// Fills `heap` and `arrays`, which are empty. `steps` are the prologue's values. The image gets
// room for `class_rows` rows of the class table, which is the caller's to fill.
absl::Status Gather(const KernelInterface& kernel, std::span<const Value> steps,
                    uint32_t class_rows, GatheredHeap& heap, ArrayList& arrays);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_GATHER_H_

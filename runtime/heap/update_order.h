// Finds out whether write-back would show other threads a launch's updates in the program's order.
//
// Each of HeapLayout::updates has a turn, in which its places are written in no useful order. A
// place that several of them are about is written once, in one of their turns.

#ifndef SUNDA_RUNTIME_HEAP_UPDATE_ORDER_H_
#define SUNDA_RUNTIME_HEAP_UPDATE_ORDER_H_

#include <span>

#include "absl/status/status.h"
#include "runtime/heap/gathered_heap.h"

namespace sunda {

// `heap.updates` are set. `pinned` are those of the layout that update some array which is not in
// the image. The error is kUnimplemented.
absl::Status CheckUpdateOrder(const GatheredHeap& heap,
                              std::span<const HeapLayout::Update* const> pinned);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_UPDATE_ORDER_H_

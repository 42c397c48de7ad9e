// Compares a launch heap with what the host last had, and finds what the kernel has changed.
//
// Finding a change also makes it in GatheredHeap::before, so each is found once, however many
// regions lead to its object.

#ifndef SUNDA_RUNTIME_HEAP_CHANGE_FINDER_H_
#define SUNDA_RUNTIME_HEAP_CHANGE_FINDER_H_

#include <cstdint>

#include "runtime/heap/gathered_heap.h"
#include "runtime/heap/pending_writes.h"

namespace sunda {

bool HasChanged(const GatheredHeap& heap, const GatheredHeap::Update& update);

// Of the elements from `begin` up to `end`, or as many as there are. A field is one element.
void TakeChanges(GatheredHeap& heap, const GatheredHeap::Update& update, int64_t begin, int64_t end,
                 PendingWrites& changes);

// Of all that is watched, but for the arrays that are `is_updated`. Other updates must be taken
// first.
void TakePlainChanges(GatheredHeap& heap, PendingWrites& changes);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_CHANGE_FINDER_H_

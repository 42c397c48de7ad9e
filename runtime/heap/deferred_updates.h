// Decides which of a launch's atomic and volatile updates reach the host in its write-back, and
// how.
//
// A thread that sees an update must see all that its item wrote before. So if any write of the
// launch is deferred, every update is too, and an array that is updated moves into the image. It
// stays in place only where the kernel makes all its writes in place, and in order.

#ifndef SUNDA_RUNTIME_HEAP_DEFERRED_UPDATES_H_
#define SUNDA_RUNTIME_HEAP_DEFERRED_UPDATES_H_

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "runtime/heap/array_list.h"
#include "runtime/heap/gathered_heap.h"

namespace sunda {

// The last step of gathering. Sets `heap.updates`, and takes the arrays that it moves off `arrays`.
// `members` says, by region and id, which objects are in each; the ids past its end are not.
absl::Status DeferUpdates(std::span<const ObjectId> object_of_step,
                          std::span<const std::vector<bool>> members, GatheredHeap& heap,
                          ArrayList& arrays);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_DEFERRED_UPDATES_H_

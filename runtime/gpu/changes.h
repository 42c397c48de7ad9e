// Writes back what a device did to its copy of an array, and spares other threads' writes.

#ifndef SUNDA_RUNTIME_GPU_CHANGES_H_
#define SUNDA_RUNTIME_GPU_CHANGES_H_

#include <cstddef>

namespace sunda {

// Stores each element that differs between the two copies, or atomically adds the difference.
// Of `bytes` bytes at `to`, whole elements only: a narrower array that is just read may stick out
// at either end of arrays that overlap.
void ApplyChanges(const std::byte* before, const std::byte* after, std::byte* to, size_t bytes,
                  size_t element_bytes, bool only_adds);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_CHANGES_H_

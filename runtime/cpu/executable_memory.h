// Machine code in pages of its own, which are never writable and executable at once.

#ifndef SUNDA_RUNTIME_CPU_EXECUTABLE_MEMORY_H_
#define SUNDA_RUNTIME_CPU_EXECUTABLE_MEMORY_H_

#include <cstddef>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

namespace sunda {

struct Unmap {
  size_t bytes;
  void operator()(void* address) const;
};

using ExecutableMemory = std::unique_ptr<void, Unmap>;

absl::StatusOr<ExecutableMemory> MapExecutable(std::string_view code);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_EXECUTABLE_MEMORY_H_

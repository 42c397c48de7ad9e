#include "runtime/cpu/executable_memory.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

namespace sunda {

void Unmap::operator()(void* address) const { munmap(address, bytes); }

absl::StatusOr<ExecutableMemory> MapExecutable(std::string_view code) {
  void* address =
      mmap(nullptr, code.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map memory for code");
  ExecutableMemory memory(address, Unmap{code.size()});
  std::memcpy(address, code.data(), code.size());
  if (mprotect(address, code.size(), PROT_READ | PROT_EXEC) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make memory executable");
  }
  return memory;
}

}  // namespace sunda

// The elements behind a buffer.

#ifndef SUNDA_SUNDA_IMPL_BUFFER_MEMORY_H_
#define SUNDA_SUNDA_IMPL_BUFFER_MEMORY_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "absl/status/status.h"
#include "runtime/device.h"
#include "sunda/buffer.h"

namespace sunda::inline v1 {

struct BufferMemory {
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  size_t element_bytes() const { return SizeOf(element.kind()); }
  size_t bytes() const { return length * element_bytes(); }
  uint64_t address() const { return gpu ? gpu->address() : std::bit_cast<uint64_t>(host.get()); }

  // In elements.
  absl::Status Read(size_t first, size_t count, void* to) const;
  absl::Status Write(size_t first, size_t count, const void* from) const;

  std::shared_ptr<Device> device;
  ValueType element;
  size_t length = 0;
  std::unique_ptr<DeviceMemory> gpu;  // Or else the next.
  std::unique_ptr<std::byte[], Free> host;
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_IMPL_BUFFER_MEMORY_H_

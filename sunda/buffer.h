// Arrays that stay on a device from launch to launch.
//
// A span is copied to a GPU and back by every launch. A buffer is in the GPU's own memory, and is
// copied only by Read and Write. On a device that works in the host's memory it is just that. A
// work item that finishes on the host sees and changes the same elements as those on the device.

#ifndef SUNDA_SUNDA_BUFFER_H_
#define SUNDA_SUNDA_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "sunda/types.h"

namespace sunda {

class Device;

inline namespace v1 {

struct BufferMemory;

// Memory that another CUDA library has allocated, in the primary context of the device's GPU.
struct CudaMemory {
  uint64_t address = 0;  // A CUdeviceptr.
  size_t length = 0;     // In elements.
  // The CUstream on which its owner uses it; null is the default stream. Sunda's accesses follow
  // all that has been queued there, and are complete when a launch has returned or been waited for.
  void* stream = nullptr;
};

// A buffer whose type of element is known at run time. Copies share the elements, which keep their
// device open and are freed with the last copy. Any thread may use one.
class AnyBuffer {
 public:
  // `length` zeros. An element is a bool or a number.
  static absl::StatusOr<AnyBuffer> Allocate(const std::shared_ptr<Device>& device,
                                            ValueType element, size_t length);
  // A buffer over memory that must outlive it, and that it never frees. The device must be `cuda`
  // or its simulator.
  static absl::StatusOr<AnyBuffer> Borrow(const std::shared_ptr<Device>& device, ValueType element,
                                          CudaMemory memory);

  AnyBuffer(const AnyBuffer&) = default;
  AnyBuffer& operator=(const AnyBuffer&) = default;

  // The type and number of its elements.
  ValueType element_type() const;
  size_t length() const;
  // Where the device has them: on `cuda`, a CUdeviceptr that other libraries can use.
  uint64_t address() const;

  // Copy `count` elements, from the one at `first` on, out of the buffer or into it.
  absl::Status ReadElements(size_t first, size_t count, void* to) const;
  absl::Status WriteElements(size_t first, size_t count, const void* from) const;

 private:
  friend class Datum;

  explicit AnyBuffer(std::shared_ptr<const BufferMemory> memory) : memory_(std::move(memory)) {}

  std::shared_ptr<const BufferMemory> memory_;
};

// A buffer of Ts, which can be passed wherever a span of them can.
template <Scalar T>
class Buffer : public AnyBuffer {
 public:
  // As for AnyBuffer.
  static absl::StatusOr<Buffer> Allocate(const std::shared_ptr<Device>& device, size_t length) {
    return Typed(AnyBuffer::Allocate(device, kTypeOf<T>, length));
  }
  static absl::StatusOr<Buffer> Borrow(const std::shared_ptr<Device>& device, CudaMemory memory) {
    return Typed(AnyBuffer::Borrow(device, kTypeOf<T>, memory));
  }

  // Copy the elements from the one at `first` on, as many as the span has.
  absl::Status Read(std::span<T> to, size_t first = 0) const {
    return ReadElements(first, to.size(), to.data());
  }
  absl::Status Write(std::span<const T> from, size_t first = 0) const {
    return WriteElements(first, from.size(), from.data());
  }

 private:
  explicit Buffer(const AnyBuffer& buffer) : AnyBuffer(buffer) {}

  static absl::StatusOr<Buffer> Typed(const absl::StatusOr<AnyBuffer>& buffer) {
    if (!buffer.ok()) return buffer.status();
    return Buffer(*buffer);
  }
};

}  // namespace v1
}  // namespace sunda

#endif  // SUNDA_SUNDA_BUFFER_H_

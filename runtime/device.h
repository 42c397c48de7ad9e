// Something that runs kernels. runtime/discovery.h opens one, and runtime/external_method.h uses
// it.
//
// A device is closed, and all that it holds is freed, when the last pointer to it goes. Each method
// that is installed on it has one.

#ifndef SUNDA_RUNTIME_DEVICE_H_
#define SUNDA_RUNTIME_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"

namespace sunda {

struct Job;

// Code that is loaded on a device. It is destroyed before the device.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // Runs items from `job.next` on, and advances it past them: to the end, or less far once the job
  // says not to continue. On return nothing is running, and the host's arrays are
  // up to date. An error is kDataLoss if they may have changed. Several threads may call this at
  // once.
  virtual absl::Status Run(Job& job) = 0;

  // Whether Run takes a job whose arrays are not pinned, and pins them only while it copies them.
  virtual bool can_stage_arrays() const { return false; }
};

// Memory of a device's own, which outlasts launches: see PinnedArray::resident. It is destroyed
// before the device.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  virtual uint64_t address() const = 0;
  // Of its bytes from `offset` on. Each has finished when it returns.
  virtual absl::Status Write(std::span<const std::byte> from, size_t offset) = 0;
  virtual absl::Status Read(std::span<std::byte> to, size_t offset) = 0;
  virtual absl::Status Clear() = 0;
  // Waits for the work that whoever lent the memory has queued. The three above do so first.
  virtual absl::Status WaitForOwner() = 0;
};

// Several threads may use a device at once.
class Device {
 public:
  virtual ~Device() = default;

  // As OpenDevice takes it.
  virtual std::string_view name() const = 0;
  // One line, such as "NVIDIA H100 (sm_90, 79 GiB)".
  virtual std::string description() const = 0;

  // What to compile for. The interpreter has none, and loads nothing.
  virtual std::optional<Target> target() const = 0;
  virtual absl::StatusOr<CompilationResult> Compile(Program& program, const Method& method,
                                                    const CompileOptions& options) {
    return sunda::Compile(program, method, target().value_or(Target()), options);
  }
  virtual absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) = 0;
  // Whether Compile can do without the method's body.
  virtual bool HasCodeFor(const Method& /*method*/) const { return false; }

  // Null if the device uses the host's memory in place. `bytes` is not zero.
  virtual absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(size_t /*bytes*/) {
    return nullptr;
  }
  // Memory that another CUDA library owns, and uses on `stream`. Null unless this is a CUDA device.
  virtual std::unique_ptr<DeviceMemory> Borrow(uint64_t /*address*/, size_t /*bytes*/,
                                               void* /*stream*/) {
    return nullptr;
  }
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_DEVICE_H_

// The objects that a kernel's parameters name, and how a device sees them. See lir/abi.h.

#ifndef SUNDA_RUNTIME_LAUNCH_HEAP_H_
#define SUNDA_RUNTIME_LAUNCH_HEAP_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/result.h"
#include "lir/abi.h"
#include "runtime/host.h"

namespace sunda {

// What a kernel does with a pinned array, through all the parameters that name it.
struct ArrayUse {
  bool reads = false;
  bool writes_every_item = false;
  // Where the kernel finds the elements. A device with memory of its own sets it; left at zero,
  // they are used in place.
  uint64_t copy = 0;
};

// Reused from launch to launch, so that a warm one does not allocate.
class LaunchHeap {
 public:
  // Lists the distinct objects behind the kernel's parameters. `steps` are the prologue's values.
  // This is the only function that calls the host, and comes before pinning.
  void Gather(const CompilationResult& compiled, const Method& method, std::span<const Value> steps,
              Host& host);

  // The arrays whose elements the kernel may touch, and in the same order what it does with them.
  std::span<PinnedArray> arrays() { return arrays_; }
  std::span<ArrayUse> uses() { return uses_; }

  // Lays out the launch heap and the kernel's parameters, once the arrays have their addresses.
  void Pack(const KernelInterface& kernel, std::span<const Value> steps);
  std::span<const ArrayRecord> records() const { return records_; }
  // They start with a LaunchHeader, which is the device's to fill.
  std::span<std::byte> parameters() { return parameters_; }

  // The value of `kind` that a kernel left in the low bytes of `raw`. A reference is only lent.
  Value Decode(Kind kind, uint64_t raw) const;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Object {
    Value reference;
    Kind element = Kind::kVoid;
    int32_t length = 0;
    uint32_t array = kNone;  // In `arrays_`.
  };

  uint32_t Intern(Value reference, Kind declared_element, Host& host);
  uint64_t ElementsOf(const Object& object) const;

  std::vector<Object> objects_;      // The first is null.
  std::vector<uint32_t> object_of_;  // For each parameter that is not a scalar.
  std::vector<PinnedArray> arrays_;
  std::vector<ArrayUse> uses_;
  std::vector<ArrayRecord> records_;
  std::vector<std::byte> parameters_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_HEAP_H_

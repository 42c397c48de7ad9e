// What the runtime must know to start a kernel, and to finish the items that leave it.
// "Step" means an index into the values that the prologue computed.

#ifndef SUNDA_ABI_KERNEL_INTERFACE_H_
#define SUNDA_ABI_KERNEL_INTERFACE_H_

#include <cstdint>
#include <vector>

#include "abi/exit_sites.h"
#include "abi/heap_layout.h"
#include "graph/graph.h"

namespace sunda {

struct KernelParameter {
  enum Role : uint8_t {
    kScalar,     // The step's value; a condition is passed as an i32.
    kElements,   // The device address of the elements of the step's array, which may be null.
    kReference,  // The 32-bit offset in the launch heap of the step's object.
  };

  Role role;
  Type type;  // As passed: kI32, kI64, kF32 or kF64.
  uint32_t step;
  uint32_t offset;  // From the start of the LaunchHeader.

  // Of kElements: what the kernel may do to them. One array may be behind several parameters, and
  // in the launch heap too. What it does to a kReference is in the HeapLayout.
  HeapUse use;
  // In a 1-D launch, every item x that does not leave the kernel stores element x.
  bool writes_every_item = false;
};

struct KernelInterface {
  std::vector<KernelParameter> parameters;
  uint32_t parameter_bytes = 0;  // The LaunchHeader included.

  HeapLayout heap;
  std::vector<CallSite> calls;  // By StackFrameHeader::site.

  std::vector<ExitSite> exits;  // By ExitRecordHeader::site.
  uint32_t record_bytes = 0;    // 0 if no item can leave.
  // How many items run side by side; 1 on a GPU. Ranges of x run best in multiples of it.
  int lanes = 1;
  // The most trips that do, of a loop with branches or loops inside. A host's own compiler is
  // likely to give a straight loop lanes too.
  int branching_lanes = 1;

  // CPU only. If set, the step is a positive row length, and the range of x given to one call of
  // the kernel must lie within one row: begin / length == (end - 1) / length.
  uint32_t row_length_step = kNoStep;

  // CPU only. For each place that calls Poller::poll, the offsets in its `frame` of the live values
  // that are the bases of accesses. The address of an array's elements is held nowhere else but in
  // the parameters and the launch heap, and no address inside an array is live. An idle lane's
  // value may be anything.
  std::vector<std::vector<uint32_t>> safepoints;

  // A rough count of the operations in one item, for deciding how many threads a launch is worth.
  uint64_t work_per_item = 0;
};

}  // namespace sunda

#endif  // SUNDA_ABI_KERNEL_INTERFACE_H_

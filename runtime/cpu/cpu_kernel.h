// Runs a kernel's machine code on the caller and the pool's workers.
//
// Threads claim chunks of items in increasing order, so the items that have started are always a
// prefix. Chunks shrink towards the end, to even out the threads' finish. A chunk fits the thread's
// save area, and is cut at each row for the kernel.
//
// How many threads a launch is worth follows from the cycles that an item takes: at first from the
// compiler's estimate, later from the last launch. The caller also times its own chunks, the first
// of which is small, and calls for more help when they take longer than that.
//
// Each thread has one small area of scratch memory, which stays in its cache, and calls the kernel
// for as few items at a time as that has room for.

#ifndef SUNDA_RUNTIME_CPU_CPU_KERNEL_H_
#define SUNDA_RUNTIME_CPU_CPU_KERNEL_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/cpu/executable_memory.h"
#include "runtime/cpu/thread_pool.h"
#include "runtime/device.h"
#include "runtime/support/object_pool.h"

namespace sunda {

// What a device's kernels share.
struct CpuThreads {
  // What a thread needs to call a kernel.
  struct Scratch {
    std::vector<std::byte> parameters;
    std::unique_ptr<std::byte[]> save_area;  // Only the part that is used takes up pages.
    size_t save_area_bytes = 0;
  };

  explicit CpuThreads(int count) : scratches(size_t{16} + size_t{2} * count), pool(count - 1) {}

  ObjectPool<Scratch> scratches;
  ThreadPool pool;
};

class CpuKernel final : public Kernel {
 public:
  CpuKernel(CpuThreads& threads, ExecutableMemory code, uint64_t work_per_item);

  absl::Status Run(Job& job) override;

 private:
  struct Plan;
  class Slice;
  class Runner;

  absl::StatusOr<Plan> PlanFor(Job& job) const;

  CpuThreads& threads_;
  ExecutableMemory code_;
  std::atomic<float> cycles_per_item_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_CPU_KERNEL_H_

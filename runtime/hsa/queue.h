// An AQL queue that runs one kernel dispatch at a time.

#ifndef SUNDA_RUNTIME_HSA_QUEUE_H_
#define SUNDA_RUNTIME_HSA_QUEUE_H_

#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>

#include "abi/prologue.h"
#include "absl/status/status.h"
#include "runtime/hsa/agent.h"
#include "runtime/hsa/api.h"
#include "runtime/hsa/executable.h"

namespace sunda::hsa {

class Queue {
 public:
  Queue(const Api& api, const Agent& agent)
      : api_(api),
        agent_(agent),
        kernargs_(api.hsa_memory_free),
        done_(api.hsa_signal_destroy),
        queue_(api.hsa_queue_destroy) {}

  // Runs a grid of exactly `size` work items, and waits for it. Several threads may call this. The
  // error is kDataLoss if the kernel may have started. A queue that has failed is replaced.
  absl::Status Dispatch(const KernelObject& kernel, const Extent& size,
                        std::span<const std::byte> parameters);

 private:
  static void OnError(hsa_status_t status, hsa_queue_t* source, void* self);

  bool has_failed() const { return error_ != HSA_STATUS_SUCCESS; }
  absl::Status Prepare(size_t kernarg_bytes);
  uint64_t ClaimSlot();
  void Submit(const hsa_kernel_dispatch_packet_t& packet, uint64_t index);
  absl::Status Discard();

  const Api& api_;
  const Agent& agent_;
  std::mutex mutex_;
  std::atomic<hsa_status_t> error_ = HSA_STATUS_SUCCESS;
  size_t kernarg_bytes_ = 0;
  Owned<void*> kernargs_;
  Owned<hsa_signal_t> done_;
  Owned<hsa_queue_t*> queue_;
};

}  // namespace sunda::hsa

#endif  // SUNDA_RUNTIME_HSA_QUEUE_H_

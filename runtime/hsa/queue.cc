#include "runtime/hsa/queue.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <thread>

#include "base/status.h"

namespace sunda::hsa {
namespace {

constexpr uint32_t kWorkgroupSize = 256;  // Four wavefronts.

// Arrays are the host's own memory, so both fences reach the whole system.
constexpr uint16_t kDispatchHeader =
    HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |
    HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE |
    HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE;

hsa_kernel_dispatch_packet_t MakePacket(const Agent& agent, const KernelObject& kernel,
                                        const Extent& size) {
  uint32_t grid[3];
  uint16_t group[3];
  uint32_t room = std::min(kWorkgroupSize, agent.max_workgroup_size);
  for (int d = 0; d < 3; ++d) {
    grid[d] = static_cast<uint32_t>(size[d]);
    const uint32_t most = agent.max_workgroup_dims[d];
    group[d] = static_cast<uint16_t>(std::min({grid[d], room, most}));
    room /= group[d];
  }
  return {
      .header = kDispatchHeader,
      .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
      .workgroup_size_x = group[0],
      .workgroup_size_y = group[1],
      .workgroup_size_z = group[2],
      .grid_size_x = grid[0],
      .grid_size_y = grid[1],
      .grid_size_z = grid[2],
      .private_segment_size = kernel.private_bytes,
      .group_segment_size = kernel.group_bytes,
      .kernel_object = kernel.handle,
  };
}

}  // namespace

absl::Status Queue::Dispatch(const KernelObject& kernel, const Extent& size,
                             std::span<const std::byte> parameters) {
  const std::lock_guard lock(mutex_);
  // A finalizer may pad the segment.
  const size_t bytes = std::max<size_t>(kernel.kernarg_bytes, parameters.size());
  SUNDA_RETURN_IF_ERROR(Prepare(bytes));
  std::memset(kernargs_.get(), 0, bytes);
  std::memcpy(kernargs_.get(), parameters.data(), parameters.size());

  hsa_kernel_dispatch_packet_t packet = MakePacket(agent_, kernel, size);
  packet.kernarg_address = kernargs_.get();
  packet.completion_signal = done_.get();
  // This undoes the wake-up of an earlier error, so errors are looked for after it.
  api_.hsa_signal_store_release(done_.get(), 1);
  const uint64_t index = ClaimSlot();
  if (has_failed()) return Discard();
  Submit(packet, index);
  while (api_.hsa_signal_wait_acquire(done_.get(), HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                      HSA_WAIT_STATE_BLOCKED) >= 1) {
  }
  return has_failed() ? absl::DataLossError(Discard().message()) : absl::OkStatus();
}

// A queue that fails never completes its packet, so the waiter is woken from here. This is called
// for any event, and at any time.
void Queue::OnError(hsa_status_t status, hsa_queue_t* /*source*/, void* self) {
  if (status < HSA_STATUS_ERROR) return;
  Queue& queue = *static_cast<Queue*>(self);
  queue.error_ = status;
  queue.api_.hsa_signal_store_release(queue.done_.get(), 0);
}

// Returns the queue's error. Destroying a queue does not stop its kernel, which has the host's
// arrays; inactivating it does.
absl::Status Queue::Discard() {
  api_.hsa_queue_inactivate(queue_.get());
  queue_.Reset();
  return api_.ToStatus(error_.exchange(HSA_STATUS_SUCCESS), "the kernel dispatch");
}

absl::Status Queue::Prepare(size_t kernarg_bytes) {
  if (has_failed()) Discard().IgnoreError();  // While it was idle.
  if (!kernargs_.exists() || kernarg_bytes_ < kernarg_bytes) {
    SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CREATE(kernargs_, api_, hsa_memory_allocate,
                                           agent_.kernarg_region, kernarg_bytes));
    kernarg_bytes_ = kernarg_bytes;
  }
  if (!done_.exists()) {
    SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CREATE(done_, api_, hsa_signal_create, 0, 0, nullptr));
  }
  if (queue_.exists()) return absl::OkStatus();
  return SUNDA_HSA_CREATE(queue_, api_, hsa_queue_create, agent_.handle, agent_.min_queue_size,
                          HSA_QUEUE_TYPE_SINGLE, OnError, this, UINT32_MAX, UINT32_MAX);
}

// Every earlier packet has completed, but only the read index says that its slot is free.
uint64_t Queue::ClaimSlot() {
  const hsa_queue_t* queue = queue_.get();
  const uint64_t index = api_.hsa_queue_add_write_index_relaxed(queue, 1);
  while (!has_failed() && index - api_.hsa_queue_load_read_index_acquire(queue) >= queue->size) {
    std::this_thread::yield();
  }
  return index;
}

void Queue::Submit(const hsa_kernel_dispatch_packet_t& packet, uint64_t index) {
  static_assert(sizeof packet == 64 &&
                offsetof(hsa_kernel_dispatch_packet_t, workgroup_size_x) == 4);
  const hsa_queue_t* queue = queue_.get();
  auto* slot =
      static_cast<hsa_kernel_dispatch_packet_t*>(queue->base_address) + index % queue->size;

  // The agent may take the packet as soon as its first 32 bits are valid, so they go last.
  uint32_t first = 0;
  std::memcpy(&first, &packet, sizeof first);
  std::memcpy(reinterpret_cast<char*>(slot) + sizeof first,
              reinterpret_cast<const char*>(&packet) + sizeof first, sizeof packet - sizeof first);
  std::atomic_ref(*reinterpret_cast<uint32_t*>(slot)).store(first, std::memory_order_release);
  api_.hsa_signal_store_release(queue->doorbell_signal, static_cast<hsa_signal_value_t>(index));
}

}  // namespace sunda::hsa

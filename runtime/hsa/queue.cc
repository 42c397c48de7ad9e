#include "runtime/hsa/queue.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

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
  SUNDA_RETURN_IF_ERROR(Prepare());
  // A finalizer may pad the segment.
  const size_t bytes = std::max<size_t>(kernel.kernarg_bytes, parameters.size());
  Owned kernargs(api_.hsa_memory_free);
  SUNDA_RETURN_IF_ERROR(
      SUNDA_HSA_CALL(api_, hsa_memory_allocate, agent_.kernarg_region, bytes, kernargs.out()));
  std::memset(kernargs.get(), 0, bytes);
  std::memcpy(kernargs.get(), parameters.data(), parameters.size());

  hsa_kernel_dispatch_packet_t packet = MakePacket(agent_, kernel, size);
  packet.kernarg_address = kernargs.get();
  packet.completion_signal = done_.get();
  api_.hsa_signal_store_release(done_.get(), 1);
  Submit(packet);
  while (api_.hsa_signal_wait_acquire(done_.get(), HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                      HSA_WAIT_STATE_BLOCKED) >= 1) {
  }
  if (error_ == HSA_STATUS_SUCCESS) return absl::OkStatus();

  queue_.Reset();  // Stops whatever is still running.
  return absl::DataLossError(
      api_.ToStatus(error_.exchange(HSA_STATUS_SUCCESS), "the kernel dispatch").message());
}

// A queue that fails never completes its packet, so the waiter is woken from here.
void Queue::OnError(hsa_status_t status, hsa_queue_t* /*source*/, void* self) {
  Queue& queue = *static_cast<Queue*>(self);
  queue.error_ = status;
  queue.api_.hsa_signal_store_release(queue.done_.get(), 0);
}

absl::Status Queue::Prepare() {
  if (done_.get().handle == 0) {
    SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CALL(api_, hsa_signal_create, 0, 0, nullptr, done_.out()));
  }
  if (queue_.get() != nullptr) return absl::OkStatus();
  return SUNDA_HSA_CALL(api_, hsa_queue_create, agent_.handle, agent_.min_queue_size,
                        HSA_QUEUE_TYPE_SINGLE, OnError, this, UINT32_MAX, UINT32_MAX, queue_.out());
}

// The queue is empty, since each dispatch is waited for.
void Queue::Submit(const hsa_kernel_dispatch_packet_t& packet) {
  const hsa_queue_t* queue = queue_.get();
  const uint64_t index = api_.hsa_queue_add_write_index_relaxed(queue, 1);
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

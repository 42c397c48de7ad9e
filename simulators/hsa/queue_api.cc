// Signals, and AQL queues with the threads that process their packets.

#include <hsa/hsa.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <chrono>
#include <string>
#include <thread>
#include <utility>

#include "simulators/hsa/packet.h"
#include "simulators/hsa/runtime.h"

namespace sunda::hsa_sim {

using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t*, void*);

// Its thread stops when the doorbell signal is gone, or at the first error.
//
// A packet's slot is released as late as it may be: when somebody looks at the read index.
class Queue {
 public:
  Queue(Runtime& runtime, uint32_t size, hsa_queue_type32_t type, ErrorCallback callback,
        void* data)
      : runtime_(runtime),
        slots_(size),
        shared_{.type = type,
                .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                .base_address = slots_.data(),
                .doorbell_signal = {runtime.NewHandle()},
                .size = size,
                .id = runtime.NewHandle()},
        callback_(callback),
        data_(data) {
    runtime.signals[shared_.doorbell_signal.handle] = -1;
    thread_ = std::thread([this] { ProcessPackets(); });
  }
  ~Queue() { thread_.join(); }

  hsa_queue_t* shared() { return &shared_; }
  uint64_t Claim(uint64_t count) { return std::exchange(write_index_, write_index_ + count); }
  uint64_t ReleaseSlots() { return released_ = read_index_; }
  // Whether a kernel that failed may still be running.
  bool is_running() const { return is_running_; }
  void Inactivate() {
    is_stopped_ = true;
    is_running_ = false;
  }

  // Unlocks while it calls back.
  void Fail(hsa_status_t error, std::unique_lock<std::mutex>& lock) {
    if (std::exchange(is_stopped_, true) || callback_ == nullptr) return;
    lock.unlock();
    callback_(error, shared(), data_);
    lock.lock();
  }

 private:
  struct alignas(64) Slot {
    hsa_kernel_dispatch_packet_t packet = {.header = HSA_PACKET_TYPE_INVALID};
  };

  // Returns false if the queue has stopped, or is being destroyed.
  bool AwaitDoorbell(std::unique_lock<std::mutex>& lock) {
    for (;; runtime_.changed.wait(lock)) {
      const auto doorbell = runtime_.signals.find(shared_.doorbell_signal.handle);
      if (is_stopped_ || doorbell == runtime_.signals.end()) return false;
      if (std::cmp_greater_equal(doorbell->second, read_index_)) return true;
    }
  }

  void ProcessPackets() {
    std::fesetenv(FE_DFL_ENV);  // An agent does not inherit the client's rounding or flushing.
    std::unique_lock lock(runtime_.mutex);
    while (AwaitDoorbell(lock)) {
      hsa_kernel_dispatch_packet_t& slot = slots_[read_index_ % slots_.size()].packet;
      const hsa_kernel_dispatch_packet_t packet = slot;
      const char* mistake = FindMistake(runtime_, packet);
      if (read_index_ >= write_index_) mistake = "the write index has not passed it";
      if (read_index_ - released_ >= slots_.size()) mistake = "its slot had not been released";
      if (mistake != nullptr) {
        runtime_.Complain("packet " + std::to_string(read_index_) + ": " + mistake);
        Fail(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, lock);
        return;
      }
      slot.header = HSA_PACKET_TYPE_INVALID;
      Dispatch(packet, read_index_++, lock);
    }
  }

  void Dispatch(hsa_kernel_dispatch_packet_t packet, uint64_t id,
                std::unique_lock<std::mutex>& lock) {
    const Kernel kernel = runtime_.kernels.at(packet.kernel_object).code;
    ++runtime_.usage.dispatches;
    const int planned = runtime_.faults.Count("dispatch");
    const auto error = static_cast<hsa_status_t>(planned != 0 ? planned : runtime_.faults.loss());
    if (error != HSA_STATUS_SUCCESS) {
      packet.grid_size_x = std::max<uint32_t>(packet.grid_size_x / 2, packet.workgroup_size_x);
    }
    lock.unlock();
    kernel.Run(packet, id);
    lock.lock();
    if (error != HSA_STATUS_SUCCESS) {
      is_running_ = true;
      Fail(error, lock);
      return;
    }
    const auto signal = runtime_.signals.find(packet.completion_signal.handle);
    if (signal != runtime_.signals.end()) --signal->second;
    runtime_.changed.notify_all();
  }

  Runtime& runtime_;
  std::vector<Slot> slots_;
  hsa_queue_t shared_;
  ErrorCallback callback_;
  void* data_;
  uint64_t read_index_ = 0;
  uint64_t write_index_ = 0;
  uint64_t released_ = 0;
  bool is_stopped_ = false;
  bool is_running_ = false;
  std::thread thread_;
};

void FailQueues(hsa_status_t error) {
  Runtime& runtime = Runtime::Get();
  decltype(Runtime::queues) queues;  // Their threads may be joined, after the lock is released.
  std::unique_lock lock(runtime.mutex);
  queues = runtime.queues;
  for (const auto& [address, queue] : queues) queue->Fail(error, lock);
}

namespace {

bool Holds(hsa_signal_condition_t condition, hsa_signal_value_t value, hsa_signal_value_t other) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == other;
    case HSA_SIGNAL_CONDITION_NE: return value != other;
    case HSA_SIGNAL_CONDITION_LT: return value < other;
    default: return value >= other;
  }
}

}  // namespace

extern "C" {

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                               const hsa_agent_t* consumers, hsa_signal_t* signal) {
  Spoil(signal);
  return WithRuntime([&](Runtime& runtime) {
    if (signal == nullptr || (num_consumers > 0 && consumers == nullptr)) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    signal->handle = runtime.NewHandle();
    runtime.signals[signal->handle] = initial_value;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  return Release([&](Runtime& runtime) {
    if (signal.handle == 0) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (const auto& [queue, owner] : runtime.queues) {
      if (queue->doorbell_signal.handle == signal.handle) return HSA_STATUS_ERROR_INVALID_SIGNAL;
    }
    return runtime.signals.erase(signal.handle) > 0
               ? HSA_STATUS_SUCCESS
               : runtime.NotLive(HSA_STATUS_ERROR_INVALID_SIGNAL);
  });
}

void hsa_signal_store_release(hsa_signal_t signal, hsa_signal_value_t value) {
  FailQueuesIfPlanned();
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  const auto found = runtime.signals.find(signal.handle);
  if (found == runtime.signals.end()) {
    runtime.Complain("a store to a signal that is not live");
    return;
  }
  found->second = value;
  runtime.changed.notify_all();
}

// Like a real wait, it may return before the condition holds. It always does so after a while, so
// that a client that does not look again is found out.
hsa_signal_value_t hsa_signal_wait_acquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                           hsa_signal_value_t compare_value,
                                           uint64_t /*timeout_hint*/,
                                           hsa_wait_state_t /*wait_state_hint*/) {
  Runtime& runtime = Runtime::Get();
  std::unique_lock lock(runtime.mutex);
  hsa_signal_value_t value = 0;
  runtime.changed.wait_for(lock, std::chrono::milliseconds(20), [&] {
    const auto found = runtime.signals.find(signal.handle);
    if (found == runtime.signals.end()) {
      runtime.Complain("a wait for a signal that is not live");
      return true;
    }
    value = found->second;
    return Holds(condition, value, compare_value);
  });
  return value;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              ErrorCallback callback, void* data, uint32_t /*private_segment_size*/,
                              uint32_t /*group_segment_size*/, hsa_queue_t** queue) {
  Spoil(queue);
  return WithRuntime([&](Runtime& runtime) {
    if (agent.handle != kAgent) return HSA_STATUS_ERROR_INVALID_AGENT;
    if (!std::has_single_bit(size) || size > kMaxQueueSize || queue == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (type != HSA_QUEUE_TYPE_SINGLE) return HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
    auto created =
        std::make_shared<Queue>(runtime, std::max(size, kMinQueueSize), type, callback, data);
    *queue = created->shared();
    runtime.queues[*queue] = std::move(created);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t* queue) {
  return Release([&](Runtime& runtime) {
    const auto found = runtime.queues.find(queue);
    if (found == runtime.queues.end()) return runtime.NotLive(HSA_STATUS_ERROR_INVALID_QUEUE);
    found->second->Inactivate();
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  std::shared_ptr<Queue> doomed;  // Its thread is joined after the lock is released.
  return Release([&](Runtime& runtime) {
    auto entry = runtime.queues.extract(queue);
    if (entry.empty()) return runtime.NotLive(HSA_STATUS_ERROR_INVALID_QUEUE);
    doomed = std::move(entry.mapped());
    if (doomed->is_running()) {
      runtime.Complain("a queue is destroyed while a kernel may be running");
    }
    runtime.signals.erase(queue->doorbell_signal.handle);
    runtime.changed.notify_all();
    return HSA_STATUS_SUCCESS;
  });
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t* queue, uint64_t value) {
  FailQueuesIfPlanned();
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  const auto found = runtime.queues.find(queue);
  if (found != runtime.queues.end()) return found->second->Claim(value);
  runtime.Complain("a write to a queue that is not live");
  return 0;
}

uint64_t hsa_queue_load_read_index_acquire(const hsa_queue_t* queue) {
  Runtime& runtime = Runtime::Get();
  const std::lock_guard lock(runtime.mutex);
  const auto found = runtime.queues.find(queue);
  if (found != runtime.queues.end()) return found->second->ReleaseSlots();
  runtime.Complain("a look at a queue that is not live");
  return 0;
}

}  // extern "C"

}  // namespace sunda::hsa_sim

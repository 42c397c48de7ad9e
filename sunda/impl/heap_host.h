// The Host behind a Heap: a PlainHost that also knows a module's host functions and errors, and
// buffers.

#ifndef SUNDA_SUNDA_IMPL_HEAP_HOST_H_
#define SUNDA_SUNDA_IMPL_HEAP_HOST_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/gpu/resident_host.h"
#include "runtime/plain_host.h"
#include "sunda/datum.h"
#include "sunda/impl/buffer_memory.h"
#include "sunda/module.h"

namespace sunda::inline v1 {

// Owns one handle.
struct HeapObject {
  HeapObject(std::shared_ptr<HeapHost> host, Value handle)
      : host(std::move(host)), handle(handle) {}
  HeapObject(const HeapObject&) = delete;
  HeapObject& operator=(const HeapObject&) = delete;
  ~HeapObject();

  std::shared_ptr<HeapHost> host;
  Value handle;
};

class HeapHost final : public ResidentHost<PlainHost>,
                       public std::enable_shared_from_this<HeapHost> {
 public:
  // One thread's turn at the heap. Turns nest.
  class Turn {
   public:
    // `device` runs the kernels of the turn, if it has any.
    explicit Turn(HeapHost& host, const Device* device = nullptr);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    // The value for a place of type `type`, which is lent until the turn ends. An error completes a
    // sentence whose subject is the datum.
    absl::StatusOr<Value> Import(const Datum& datum, ValueType type);
    // Brings buffers up to date. An error is kDataLoss.
    absl::Status Finish();

   private:
    HeapHost& host_;
    const std::lock_guard<std::recursive_mutex> lock_;
    const Device* const outer_device_;
    const size_t outer_loans_;
  };

  explicit HeapHost(Module& module) : module_(module) {}

  // Null unless `datum` is an object.
  static std::shared_ptr<HeapHost> Of(const Datum& datum);

  Module& module() const { return module_; }
  // Whether it is as good as a new one: it has nothing, and nobody has been given a share in it.
  bool is_unused() const { return !was_shared_ && is_empty(); }

  // These take over a handle.
  Datum Export(Value value, ValueType type);
  absl::Status ExportException(Value exception);

  Completion Call(const Method& method, std::span<const Value> arguments) override;
  Value MakeException(const Method& method, TrapInfo trap, std::span<const Value> details) override;
  absl::Status Pin(std::span<PinnedArray> arrays) override;

 private:
  // What an exception stands for.
  struct Cause {
    ErrorCode code = ErrorCode::kHost;
    std::optional<Failure> passed_on;  // From a launch within a host function.
  };

  ResidentArray FindResident(Value array) override;
  // Null unless the array is a buffer in a GPU's memory.
  const std::shared_ptr<const BufferMemory>* OnGpu(Value array) const;
  void Forget(Value object) override;
  std::shared_ptr<HeapHost> Share();
  absl::StatusOr<Value> NewHandle(const Datum& datum);
  absl::StatusOr<Value> CallBack(const Function& function, std::span<const Value> arguments);

  Module& module_;
  std::recursive_mutex mutex_;
  const Device* device_ = nullptr;
  std::atomic<bool> was_shared_ = false;
  std::vector<Value> loans_;  // The handles that turns have imported, the innermost turn's last.

  // By handle.
  std::unordered_map<uint64_t, std::shared_ptr<const BufferMemory>> buffers_;
  std::unordered_map<uint64_t, Cause> causes_;
};

// A kAborted status from which FailureOf gives `failure`. `trace` follows it in the message.
absl::Status ToStatus(const Failure& failure, std::string_view trace);

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_IMPL_HEAP_HOST_H_

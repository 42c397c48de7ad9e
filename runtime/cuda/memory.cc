#include "runtime/cuda/memory.h"

#include <bit>
#include <cstdint>
#include <optional>

#include "base/status.h"

namespace sunda::cuda {
namespace {

class Memory final : public DeviceMemory {
 public:
  // Memory that has a stream is borrowed.
  Memory(Context& context, Buffer buffer, std::optional<Handle> stream)
      : context_(context), driver_(context.driver()), buffer_(buffer), stream_(stream) {}

  ~Memory() override {
    if (stream_) return;
    const Context::Scope scope(context_);
    context_.Recycle(buffer_);
  }

  uint64_t address() const override { return buffer_.address; }

  absl::Status Write(std::span<const std::byte> from, size_t offset) override {
    return Access("copying to the GPU", [&] {
      return Completed(driver_.copy_to_device(address() + offset, from.data(), from.size()));
    });
  }

  absl::Status Read(std::span<std::byte> to, size_t offset) override {
    return Access("copying from the GPU",
                  [&] { return driver_.copy_to_host(to.data(), address() + offset, to.size()); });
  }

  absl::Status Clear() override {
    return Access("clearing the GPU's memory",
                  [&] { return Completed(driver_.fill(address(), 0, buffer_.bytes)); });
  }

  absl::Status WaitForOwner() override {
    if (!stream_) return absl::OkStatus();
    const Context::Scope scope(context_);
    SUNDA_RETURN_IF_ERROR(scope.status());
    // The owner's per-thread stream cannot be named from another thread, which this may be.
    const bool is_per_thread = std::bit_cast<uintptr_t>(*stream_) == kPerThreadStream;
    return driver_.Check(
        is_per_thread ? driver_.synchronize() : driver_.synchronize_stream(*stream_),
        "waiting for the borrowed stream");
  }

 private:
  template <typename Call>
  absl::Status Access(const char* action, Call call) {
    SUNDA_RETURN_IF_ERROR(WaitForOwner());
    const Context::Scope scope(context_);
    SUNDA_RETURN_IF_ERROR(scope.status());
    return driver_.Check(call(), action);
  }

  // A write may still be under way when its call returns, and other streams need not wait for it.
  Result Completed(Result write) const {
    return write == kSuccess ? driver_.synchronize_stream(nullptr) : write;
  }

  Context& context_;
  const Driver& driver_;
  const Buffer buffer_;
  const std::optional<Handle> stream_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<DeviceMemory>> AllocateMemory(Context& context, size_t bytes) {
  const Context::Scope scope(context);
  SUNDA_RETURN_IF_ERROR(scope.status());
  SUNDA_ASSIGN_OR_RETURN(const Buffer buffer, context.Allocate(bytes));
  return std::make_unique<Memory>(context, buffer, std::nullopt);
}

std::unique_ptr<DeviceMemory> BorrowMemory(Context& context, Buffer buffer, Handle stream) {
  return std::make_unique<Memory>(context, buffer, stream);
}

}  // namespace sunda::cuda

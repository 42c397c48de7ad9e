// A device that lets a test act around each run of another device's kernels.

#ifndef SUNDA_RUNTIME_TESTS_SPY_DEVICE_H_
#define SUNDA_RUNTIME_TESTS_SPY_DEVICE_H_

#include <functional>
#include <memory>
#include <utility>

#include "base/status.h"
#include "runtime/device.h"
#include "runtime/launch/job.h"

namespace sunda {

class SpyDevice final : public Device {
 public:
  explicit SpyDevice(std::shared_ptr<Device> real) : real_(std::move(real)) {}

  std::string_view name() const override { return real_->name(); }
  std::string description() const override { return real_->description(); }
  std::optional<Target> target() const override { return real_->target(); }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<Kernel> kernel, real_->Load(compiled));
    return std::make_unique<SpyKernel>(*this, std::move(kernel));
  }

  // Takes the place of Kernel::Run.
  std::function<absl::Status(Kernel&, Job&)> run = &Kernel::Run;

 private:
  class SpyKernel final : public Kernel {
   public:
    SpyKernel(SpyDevice& device, std::unique_ptr<Kernel> real)
        : device_(device), real_(std::move(real)) {}
    absl::Status Run(Job& job) override { return device_.run(*real_, job); }

   private:
    SpyDevice& device_;
    std::unique_ptr<Kernel> real_;
  };

  std::shared_ptr<Device> real_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_TESTS_SPY_DEVICE_H_

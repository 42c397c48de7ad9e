#include "runtime/hsa/hsa_device.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/external_tool.h"
#include "base/status.h"
#include "runtime/gpu/array_copies.h"
#include "runtime/gpu/grids.h"
#include "runtime/hsa/agent.h"
#include "runtime/hsa/api.h"
#include "runtime/hsa/executable.h"
#include "runtime/hsa/queue.h"

namespace sunda::hsa {
namespace {

absl::StatusOr<std::string> RequireTool(const char* tool, const char* package) {
  if (std::optional<std::string> path = FindTool(tool)) return *std::move(path);
  return absl::UnavailableError(
      absl::StrCat(tool, " is not on PATH: install the package ", package));
}

// Device memory is host memory.
class Launcher final : public GridLauncher {
 public:
  Launcher(const Agent& agent, Queue& queue, const KernelObject& kernel)
      : agent_(agent), queue_(queue), kernel_(kernel) {}

  absl::StatusOr<uint64_t> Allocate(size_t bytes) override {
    memory_.emplace_back(new (std::nothrow) std::byte[bytes]);
    if (memory_.back() != nullptr) return reinterpret_cast<uint64_t>(memory_.back().get());
    return absl::ResourceExhaustedError(absl::StrCat("cannot allocate ", bytes, " bytes"));
  }
  absl::Status Write(uint64_t to, const void* from, size_t bytes) override {
    std::memcpy(reinterpret_cast<void*>(to), from, bytes);
    return absl::OkStatus();
  }
  absl::Status Read(void* to, uint64_t from, size_t bytes) override {
    std::memcpy(to, reinterpret_cast<const void*>(from), bytes);
    return absl::OkStatus();
  }

  Extent max_size() const override {
    const auto clamp = [](uint32_t size) {
      return static_cast<int32_t>(std::min<uint32_t>(size, INT32_MAX));
    };
    const hsa_dim3_t& most = agent_.max_grid_dims;
    return {clamp(most.x), clamp(most.y), clamp(most.z)};
  }
  uint64_t max_threads() const override { return agent_.max_grid_size; }

  absl::Status Dispatch(const Extent& size, std::span<const std::byte> parameters) override {
    return queue_.Dispatch(kernel_, size, parameters);
  }

 private:
  const Agent& agent_;
  Queue& queue_;
  const KernelObject& kernel_;
  std::vector<std::unique_ptr<std::byte[]>> memory_;
};

class HsaKernel final : public Kernel {
 public:
  HsaKernel(const Agent& agent, Queue& queue, std::shared_ptr<const Executable> executable,
            KernelObject kernel)
      : agent_(agent), queue_(queue), executable_(std::move(executable)), kernel_(kernel) {}

  absl::Status Run(Job& job) override {
    Launcher launcher(agent_, queue_, kernel_);
    return job.is_pinned ? RunGrids(job, launcher) : RunGridsOnCopies(job, launcher);
  }

  bool can_stage_arrays() const override { return true; }

 private:
  const Agent& agent_;
  Queue& queue_;
  std::shared_ptr<const Executable> executable_;  // Holds the code.
  KernelObject kernel_;
};

class HsaDevice final : public ModuleLoader {
 public:
  HsaDevice(std::string_view name, std::unique_ptr<Api> api, Agent agent, std::string assembler)
      : name_(name),
        api_(std::move(api)),
        agent_(std::move(agent)),
        assembler_(std::move(assembler)),
        queue_(*api_, agent_) {}

  std::string_view name() const override { return name_; }
  std::string description() const override { return agent_.name + " (HSAIL 1.0, full profile)"; }
  std::optional<Target> target() const override { return Target{Architecture::kHsail}; }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    SUNDA_ASSIGN_OR_RETURN(auto kernels, LoadModule(compiled.code, std::span(&compiled.entry, 1)));
    return std::move(kernels[0]);
  }

  absl::StatusOr<std::vector<std::unique_ptr<Kernel>>> LoadModule(
      const std::string& hsail, std::span<const std::string> entries) override {
    const auto executable = std::make_shared<Executable>(*api_);
    SUNDA_RETURN_IF_ERROR(executable->Build(agent_, assembler_, hsail));
    std::vector<std::unique_ptr<Kernel>> kernels;
    for (const std::string& entry : entries) {
      SUNDA_ASSIGN_OR_RETURN(const KernelObject kernel, executable->FindKernel(agent_, entry));
      kernels.push_back(std::make_unique<HsaKernel>(agent_, queue_, executable, kernel));
    }
    return kernels;
  }

 private:
  std::string name_;
  std::unique_ptr<Api> api_;
  Agent agent_;
  std::string assembler_;
  Queue queue_;
};

absl::StatusOr<std::shared_ptr<Device>> TryOpen(std::string_view name, const std::string& library) {
  SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<Api> api, Api::Open(library));
  SUNDA_ASSIGN_OR_RETURN(Agent agent, FindAgent(*api));
  SUNDA_RETURN_IF_ERROR(api->LoadFinalizer());
  SUNDA_ASSIGN_OR_RETURN(std::string assembler, RequireTool("HSAILasm", "hsail-tools"));
  return std::make_shared<HsaDevice>(name, std::move(api), std::move(agent), std::move(assembler));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> Open(std::string_view name, const std::string& library) {
  absl::StatusOr<std::shared_ptr<Device>> device = TryOpen(name, library);
  if (!device.ok()) return absl::UnavailableError(device.status().message());
  return device;
}

absl::StatusOr<std::shared_ptr<Device>> OpenSimulator(std::string_view name,
                                                      const std::string& library) {
  SUNDA_RETURN_IF_ERROR(RequireTool("gccbrig-11", "gccbrig-11").status());
  return Open(name, library);
}

}  // namespace sunda::hsa

#include "runtime/cuda/cuda_device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/memory.h"
#include "runtime/gpu/array_copies.h"
#include "runtime/gpu/grids.h"

namespace sunda {
namespace cuda {
namespace {

constexpr Target kTarget = {Architecture::kPtx};
// Larger blocks fill a GPU no better, and spread a small launch over fewer multiprocessors.
constexpr int kMaxBlockSize = 256;
constexpr size_t kJitLogBytes = 8192;
// With the header that backends/ptx gives kTarget.
constexpr char kProbe[] =
    ".version 6.3\n.target sm_75\n.address_size 64\n.visible .entry probe() { ret; }\n";
static_assert(kTarget.sm == 75);

// The driver takes some integers in place of pointers.
void* AsPointer(uintptr_t value) { return std::bit_cast<void*>(value); }

class Launcher final : public GridLauncher {
 public:
  Launcher(Context& context, Handle function, unsigned block_size)
      : context_(context),
        driver_(context.driver()),
        function_(function),
        block_size_(block_size) {}

  ~Launcher() override {
    for (const Buffer& buffer : buffers_) context_.Recycle(buffer);
  }

  absl::StatusOr<uint64_t> Allocate(size_t bytes) override {
    SUNDA_ASSIGN_OR_RETURN(const Buffer buffer, context_.Allocate(bytes));
    buffers_.push_back(buffer);
    return buffer.address;
  }

  absl::Status Write(uint64_t to, const void* from, size_t bytes) override {
    return driver_.Check(driver_.copy_to_device(to, from, bytes), "copying to the GPU");
  }

  absl::Status Read(void* to, uint64_t from, size_t bytes) override {
    return driver_.Check(driver_.copy_to_host(to, from, bytes), "copying from the GPU");
  }

  // A block may be a single thread thick.
  Extent max_size() const override { return context_.properties().max_grid; }

  absl::Status Dispatch(const Extent& size, std::span<const std::byte> parameters) override {
    // A block is as long in x as it can be, so that a warp's accesses are adjacent.
    std::array<unsigned, 3> block = {};
    std::array<unsigned, 3> grid = {};
    unsigned room = block_size_;
    for (size_t d = 0; d < size.size(); ++d) {
      const auto threads = static_cast<unsigned>(size[d]);
      if (d == 2) room = std::min<unsigned>(room, context_.properties().max_block_z);
      block[d] = std::min(room, std::bit_ceil(threads));
      grid[d] = (threads + block[d] - 1) / block[d];
      room /= block[d];
    }
    size_t bytes = parameters.size();
    void* extra[] = {AsPointer(kLaunchBuffer), const_cast<std::byte*>(parameters.data()),
                     AsPointer(kLaunchBufferBytes), &bytes, AsPointer(kLaunchEnd)};
    SUNDA_RETURN_IF_ERROR(
        driver_.Check(driver_.launch(function_, grid[0], grid[1], grid[2], block[0], block[1],
                                     block[2], 0, nullptr, nullptr, extra),
                      "starting the kernel"));
    // Not for the whole context, where other libraries may have work that runs for long.
    const absl::Status status =
        driver_.Check(driver_.synchronize_stream(nullptr), "running the kernel");
    return status.ok() ? status : absl::DataLossError(status.message());
  }

 private:
  Context& context_;
  const Driver& driver_;
  Handle function_;
  unsigned block_size_;
  std::vector<Buffer> buffers_;
};

class CudaKernel final : public Kernel {
 public:
  explicit CudaKernel(Context& context) : context_(context), driver_(context.driver()) {}

  ~CudaKernel() override {
    const Context::Scope scope(context_);
    if (module_ != nullptr && scope.status().ok()) driver_.unload_module(module_);
  }

  absl::Status Load(const char* ptx, const char* entry) {
    const Context::Scope scope(context_);
    SUNDA_RETURN_IF_ERROR(scope.status());
    SUNDA_RETURN_IF_ERROR(LoadModule(ptx));
    SUNDA_RETURN_IF_ERROR(
        driver_.Check(driver_.get_function(&function_, module_, entry), "finding the kernel"));
    int grid_size = 0;
    return driver_.Check(
        driver_.best_block_size(&grid_size, &block_size_, function_, nullptr, 0, kMaxBlockSize),
        "choosing a block size");
  }

  absl::Status Run(Job& job) override {
    const Context::Scope scope(context_);
    SUNDA_RETURN_IF_ERROR(scope.status());
    Launcher launcher(context_, function_, block_size_);
    return RunGridsOnCopies(job, launcher);
  }

  bool can_stage_arrays() const override { return true; }

 private:
  absl::Status LoadModule(const char* ptx) {
    std::vector<char> log(kJitLogBytes + 1);
    int options[] = {kJitErrorLog, kJitErrorLogBytes};
    void* values[] = {log.data(), AsPointer(kJitLogBytes)};
    Handle module = nullptr;
    absl::Status status =
        driver_.Check(driver_.load_module(&module, ptx, std::size(options), options, values),
                      "compiling PTX in the driver");
    if (status.ok()) module_ = module;
    if (status.ok() || log[0] == '\0') return status;
    return {status.code(), absl::StrCat(status.message(), "\n", log.data())};
  }

  Context& context_;
  const Driver& driver_;
  Handle module_ = nullptr;
  Handle function_ = nullptr;
  int block_size_ = 0;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(std::string name, std::unique_ptr<Context> context)
      : name_(std::move(name)), context_(std::move(context)) {}

  std::string_view name() const override { return name_; }

  std::string description() const override {
    const Properties& gpu = context_->properties();
    return absl::StrCat(gpu.name, " (sm_", gpu.sm, ", ", gpu.memory_bytes >> 20, " MiB)");
  }

  std::optional<Target> target() const override { return kTarget; }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    auto kernel = std::make_unique<CudaKernel>(*context_);
    SUNDA_RETURN_IF_ERROR(kernel->Load(compiled.code.c_str(), compiled.entry.c_str()));
    return kernel;
  }

  absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(size_t bytes) override {
    return AllocateMemory(*context_, bytes);
  }

  std::unique_ptr<DeviceMemory> Borrow(uint64_t address, size_t bytes, void* stream) override {
    return BorrowMemory(*context_, {address, bytes}, stream);
  }

 private:
  std::string name_;
  std::unique_ptr<Context> context_;
};

}  // namespace
}  // namespace cuda

absl::StatusOr<std::shared_ptr<Device>> OpenCudaDevice(std::string name,
                                                       const std::string& library) {
  SUNDA_ASSIGN_OR_RETURN(const cuda::Driver driver, cuda::Driver::Load(library));
  return OpenCudaDevice(std::move(name), driver);
}

absl::StatusOr<std::shared_ptr<Device>> OpenCudaDevice(std::string name,
                                                       const cuda::Driver& driver) {
  SUNDA_ASSIGN_OR_RETURN(auto context, cuda::Context::Open(driver, cuda::kTarget.sm));
  // A driver may lack its compiler, or have it switched off, and the context may be lost already.
  // Such a GPU would refuse every launch, and keep "auto" from a device that works.
  SUNDA_RETURN_IF_ERROR(cuda::CudaKernel(*context).Load(cuda::kProbe, "probe"));
  return std::make_shared<cuda::CudaDevice>(std::move(name), std::move(context));
}

}  // namespace sunda

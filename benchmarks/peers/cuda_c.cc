#include "benchmarks/peers/cuda_c.h"

#include <bit>
#include <string>
#include <utility>

#include "base/status.h"
#include "benchmarks/peers/cuda_c_ptx.h"

namespace sunda::bench {

std::string_view CudaC::compiler() { return SUNDA_CUDA_C_COMPILER; }

bool CudaC::IsComparable(std::string_view kernel) {
  return compiler() == "nvcc" || (kernel != "blackScholes" && kernel != "dft");
}

absl::StatusOr<std::shared_ptr<CudaC>> CudaC::Load(const cuda::Driver& driver) {
  SUNDA_ASSIGN_OR_RETURN(auto context, cuda::Context::Open(driver, Target().sm));
  auto loaded = std::make_shared<CudaC>(std::move(context));
  const cuda::Context::Scope scope(*loaded->context_);
  SUNDA_RETURN_IF_ERROR(scope.status());
  SUNDA_RETURN_IF_ERROR(
      driver.Check(driver.load_module(&loaded->module_, CudaCPtx().data(), 0, nullptr, nullptr),
                   "loading the CUDA C kernels"));
  return loaded;
}

CudaC::CudaC(std::unique_ptr<cuda::Context> context) : context_(std::move(context)) {}

CudaC::~CudaC() {
  const cuda::Context::Scope scope(*context_);
  if (module_ != nullptr && scope.status().ok()) context_->driver().unload_module(module_);
}

absl::Status CudaC::Run(Workload& workload) {
  const cuda::Context::Scope scope(*context_);
  SUNDA_RETURN_IF_ERROR(scope.status());
  std::vector<cuda::Buffer> buffers;
  absl::Status status =
      workload.WithRawArguments([&](auto arguments) { return Run(workload, arguments, buffers); });
  for (const cuda::Buffer buffer : buffers) context_->Recycle(buffer);
  return status;
}

absl::Status CudaC::Run(const Workload& workload, std::span<const Workload::RawArgument> arguments,
                        std::vector<cuda::Buffer>& buffers) {
  const cuda::Driver& driver = context_->driver();
  std::vector<uint64_t> values;
  for (const auto [bits, bytes] : arguments) {
    values.push_back(bits);
    if (bytes == 0) continue;
    SUNDA_ASSIGN_OR_RETURN(const cuda::Buffer buffer, context_->Allocate(bytes));
    buffers.push_back(buffer);
    values.back() = buffer.address;
    SUNDA_RETURN_IF_ERROR(driver.Check(
        driver.copy_to_device(buffer.address, std::bit_cast<void*>(bits), bytes), "uploading"));
  }
  values.push_back(workload.items());
  std::vector<void*> pointers(values.size());
  for (size_t i = 0; i < values.size(); ++i) pointers[i] = &values[i];

  constexpr unsigned kBlock = 256;
  cuda::Handle kernel = nullptr;
  SUNDA_RETURN_IF_ERROR(
      driver.Check(driver.get_function(&kernel, module_, std::string(workload.name()).c_str()),
                   "finding the kernel"));
  SUNDA_RETURN_IF_ERROR(
      driver.Check(driver.launch(kernel, (workload.items() + kBlock - 1) / kBlock, 1, 1, kBlock, 1,
                                 1, 0, nullptr, pointers.data(), nullptr),
                   "running the kernel"));

  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto [bits, bytes] = arguments[i];
    if (bytes == 0) continue;
    SUNDA_RETURN_IF_ERROR(driver.Check(
        driver.copy_to_host(std::bit_cast<void*>(bits), values[i], bytes), "downloading"));
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench

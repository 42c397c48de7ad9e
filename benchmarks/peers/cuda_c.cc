#include "benchmarks/peers/cuda_c.h"

#include <string>
#include <utility>

#include "base/status.h"
#include "benchmarks/peers/cuda_c_ptx.h"

namespace sunda::bench {

std::string_view CudaC::compiler() { return SUNDA_CUDA_C_COMPILER; }

bool CudaC::IsComparable(std::string_view kernel) {
  return compiler() == "nvcc" ||
         (kernel != "blackScholes" && kernel != "dft" && kernel != "haversine");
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
      workload.WithRawData([&](const auto& raw) { return Run(workload, raw, buffers); });
  for (const cuda::Buffer buffer : buffers) context_->Recycle(buffer);
  return status;
}

absl::Status CudaC::Run(const Workload& workload, const Workload::RawData& raw,
                        std::vector<cuda::Buffer>& buffers) {
  const cuda::Driver& driver = context_->driver();
  std::vector<uint64_t> arguments = raw.arguments;
  std::vector<cuda::Address> copies;  // By array.
  for (const Workload::RawArray& array : raw.arrays) {
    SUNDA_ASSIGN_OR_RETURN(const cuda::Buffer buffer, context_->Allocate(array.bytes));
    buffers.push_back(buffer);
    copies.push_back(buffer.address);
    if (array.argument) arguments[*array.argument] = buffer.address;
    const void* source = array.first_row ? &copies[*array.first_row] : array.elements;
    SUNDA_RETURN_IF_ERROR(
        driver.Check(driver.copy_to_device(buffer.address, source, array.bytes), "uploading"));
  }
  SUNDA_ASSIGN_OR_RETURN(const Runner launch,
                         BareLaunch(workload.name(), std::move(arguments), workload.items()));
  SUNDA_RETURN_IF_ERROR(launch());

  for (size_t i = 0; i < copies.size(); ++i) {
    const Workload::RawArray& array = raw.arrays[i];
    if (array.first_row) continue;
    SUNDA_RETURN_IF_ERROR(
        driver.Check(driver.copy_to_host(array.elements, copies[i], array.bytes), "downloading"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Runner> CudaC::BareLaunch(std::string_view name, std::vector<uint64_t> arguments,
                                         int32_t items) const {
  const cuda::Driver& driver = context_->driver();
  cuda::Handle kernel = nullptr;
  SUNDA_RETURN_IF_ERROR(driver.Check(
      driver.get_function(&kernel, module_, std::string(name).c_str()), "finding the kernel"));
  const auto values = std::make_shared<std::vector<uint64_t>>(std::move(arguments));
  values->push_back(items);
  std::vector<void*> pointers;
  for (uint64_t& value : *values) pointers.push_back(&value);

  return [&driver, kernel, items, values, pointers]() mutable {
    constexpr unsigned kBlock = 256;
    SUNDA_RETURN_IF_ERROR(
        driver.Check(driver.launch(kernel, (items + kBlock - 1) / kBlock, 1, 1, kBlock, 1, 1, 0,
                                   nullptr, pointers.data(), nullptr),
                     "starting the kernel"));
    return driver.Check(driver.synchronize_stream(nullptr), "running the kernel");
  };
}

}  // namespace sunda::bench

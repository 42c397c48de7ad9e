#include "benchmarks/peers/cuda_c.h"

#include <bit>
#include <map>
#include <span>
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
  std::vector<uint64_t> values;
  std::map<uint64_t, uint64_t> copies;  // By the host's address.
  for (const Workload::RawArray array : raw.arrays) {
    SUNDA_ASSIGN_OR_RETURN(const cuda::Buffer buffer, context_->Allocate(array.bytes));
    buffers.push_back(buffer);
    copies[std::bit_cast<uint64_t>(array.elements)] = buffer.address;
    const void* source = array.elements;
    if (array.is_of_rows) {
      const std::span rows(static_cast<const uint64_t*>(source), array.bytes / sizeof(uint64_t));
      values.clear();
      for (const uint64_t row : rows) values.push_back(copies.at(row));
      source = values.data();
    }
    SUNDA_RETURN_IF_ERROR(
        driver.Check(driver.copy_to_device(buffer.address, source, array.bytes), "uploading"));
  }
  values = raw.arguments;
  for (uint64_t& value : values) value = copies.contains(value) ? copies.at(value) : value;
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

  for (const auto [elements, bytes, is_of_rows] : raw.arrays) {
    if (is_of_rows) continue;
    SUNDA_RETURN_IF_ERROR(driver.Check(
        driver.copy_to_host(elements, copies.at(std::bit_cast<uint64_t>(elements)), bytes),
        "downloading"));
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench

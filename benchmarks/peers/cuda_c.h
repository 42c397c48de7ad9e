// The kernels of kernels.cu, as PTX that was made when Sunda was built.

#ifndef SUNDA_BENCHMARKS_PEERS_CUDA_C_H_
#define SUNDA_BENCHMARKS_PEERS_CUDA_C_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "benchmarks/workloads/workload.h"
#include "runtime/cuda/context.h"

namespace sunda::bench {

class CudaC {
 public:
  // "nvcc" if the build had a CUDA toolkit, or else "clang".
  static std::string_view compiler();
  // False for a kernel that calls the math library, if there was no toolkit to provide a fast one.
  static bool IsComparable(std::string_view kernel);

  static absl::StatusOr<std::shared_ptr<CudaC>> Load(const cuda::Driver& driver);
  explicit CudaC(std::unique_ptr<cuda::Context> context);
  ~CudaC();

  // Copies the workload's arrays to the GPU, runs its kernel, and copies them back.
  absl::Status Run(Workload& workload);

  const cuda::Context& context() const { return *context_; }
  // Launches a kernel on memory that is on the GPU already, and waits for it. Both this and what it
  // returns need a Scope of context().
  absl::StatusOr<Runner> BareLaunch(std::string_view name, std::vector<uint64_t> arguments,
                                    int32_t items) const;

 private:
  absl::Status Run(const Workload& workload, const Workload::RawData& raw,
                   std::vector<cuda::Buffer>& buffers);

  std::unique_ptr<cuda::Context> context_;
  cuda::Handle module_ = nullptr;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_CUDA_C_H_

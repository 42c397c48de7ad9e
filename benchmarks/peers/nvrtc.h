// The CUDA toolkit's compilers, run in this process: NVRTC, and the ptxas inside nvJitLink.

#ifndef SUNDA_BENCHMARKS_PEERS_NVRTC_H_
#define SUNDA_BENCHMARKS_PEERS_NVRTC_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sunda::bench {

// The CUDA C of one kernel, with the helpers of its file and without the other kernels.
std::string CudaSourceOf(std::string_view kernel);

// Cubins are for sm_90. No cache is used.
class Nvrtc {
 public:
  enum class Output { kPtx, kCubin };

  // kUnavailable without a toolkit.
  static absl::StatusOr<Nvrtc> Load();

  absl::Status Compile(const std::string& source, Output output) const;
  absl::Status Assemble(std::string_view ptx) const;

 private:
  using Handle = void*;
  using Texts = const char* const*;

  int (*create_program_)(Handle*, const char* source, const char* name, int, Texts,
                         Texts) = nullptr;
  int (*compile_program_)(Handle, int count, Texts options) = nullptr;
  int (*destroy_program_)(Handle*) = nullptr;
  int (*create_link_)(Handle*, unsigned count, Texts options) = nullptr;
  int (*add_to_link_)(Handle, int type, const void* data, size_t bytes, const char* name) = nullptr;
  int (*complete_link_)(Handle) = nullptr;
  int (*destroy_link_)(Handle*) = nullptr;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_NVRTC_H_

#include "benchmarks/peers/ispc.h"

#include <filesystem>

#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/peers/openmp.h"

namespace sunda::bench {
namespace {

constexpr std::string_view kTargets[] = {"avx2-i64x4", "avx2-i32x8", "avx2-i32x16", "avx2-i16x16",
                                         "avx2-i8x32"};
constexpr int kRunsToChoose = 5;

}  // namespace

absl::StatusOr<std::function<absl::StatusOr<Seconds>()>> IspcKernels::Fastest(Workload& workload) {
  while (libraries_.size() < std::size(kTargets)) {
    SUNDA_ASSIGN_OR_RETURN(SharedLibrary library, Compile(kTargets[libraries_.size()]));
    libraries_.push_back(std::move(library));
  }

  void (*fastest)() = nullptr;
  Seconds best = Seconds::max();
  for (const SharedLibrary& library : libraries_) {
    void (*kernel)() = nullptr;
    SUNDA_RETURN_IF_ERROR(library.Find(std::string(workload.name()).c_str(), kernel));
    for (int run = 0; run < kRunsToChoose; ++run) {
      SUNDA_ASSIGN_OR_RETURN(const Seconds time, TimeOnOpenMp(workload, kernel));
      if (time >= best) continue;
      best = time;
      fastest = kernel;
    }
  }
  SUNDA_RETURN_IF_ERROR(workload.Check([&] { return TimeOnOpenMp(workload, fastest).status(); }));
  return [&workload, fastest] { return TimeOnOpenMp(workload, fastest); };
}

absl::StatusOr<SharedLibrary> IspcKernels::Compile(std::string_view target) const {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_RETURN_IF_ERROR(
      folder
          .Run({compiler_, std::filesystem::absolute("benchmarks/peers/kernels.ispc"), "-O3",
                "--pic", "--opt=disable-fma", "--target=" + std::string(target), "-o", "kernels.o"})
          .status());
  SUNDA_RETURN_IF_ERROR(folder
                            .Run({FindTool("clang-19").value_or("clang-19"), "-shared", "kernels.o",
                                  "-lm", "-o", "kernels.so"})
                            .status());
  return SharedLibrary::Open(folder.PathOf("kernels.so"));
}

}  // namespace sunda::bench

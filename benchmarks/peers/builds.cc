#include "benchmarks/peers/builds.h"

#include <filesystem>
#include <utility>

#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/peers/openmp.h"

namespace sunda::bench {
namespace {

constexpr int kRunsToChoose = 5;

std::string Clang() { return FindTool("clang-19").value_or("clang-19"); }

absl::StatusOr<SharedLibrary> Build(std::vector<std::string> command) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  command.insert(command.end(), {"-o", "kernels.o"});
  SUNDA_RETURN_IF_ERROR(folder.Run(command).status());
  SUNDA_RETURN_IF_ERROR(
      folder.Run({Clang(), "-shared", "-Wl,-Bsymbolic", "kernels.o", "-lm", "-o", "kernels.so"})
          .status());
  return SharedLibrary::Open(folder.PathOf("kernels.so"));
}

}  // namespace

// Java's rounding, and no errno to keep math calls from being vectorized.
PeerBuilds PeerBuilds::OfClang(bool has_avx512) {
  std::vector<std::pair<std::string, std::string>> targets = {{"x86-64-v3", "256"}};
  if (has_avx512) targets.insert(targets.end(), {{"native", "256"}, {"native", "512"}});
  PeerBuilds builds;
  for (const auto& [processor, bits] : targets) {
    builds.commands_.push_back({Clang(), "-x", "c++", "-c",
                                std::filesystem::absolute("benchmarks/peers/range_kernels.inc"),
                                "-I", std::filesystem::current_path(), "-O3", "-fPIC",
                                "-fopenmp-simd", "-fveclib=libmvec", "-ffp-contract=off",
                                "-fno-math-errno", "-w", "-march=" + processor,
                                "-mprefer-vector-width=" + bits});
  }
  return builds;
}

PeerBuilds PeerBuilds::OfIspc(const std::string& compiler, bool has_avx512) {
  std::vector<std::string> targets = {"avx2-i64x4", "avx2-i32x8", "avx2-i32x16", "avx2-i16x16",
                                      "avx2-i8x32"};
  if (has_avx512) {
    targets.insert(targets.end(),
                   {"avx512skx-i32x8", "avx512skx-i32x16", "avx512skx-i16x32", "avx512skx-i8x64"});
  }
  PeerBuilds builds;
  for (const std::string& target : targets) {
    builds.commands_.push_back({compiler,
                                std::filesystem::absolute("benchmarks/peers/kernels.ispc"), "-O3",
                                "--pic", "--opt=disable-fma", "--target=" + target});
  }
  return builds;
}

absl::StatusOr<std::function<absl::StatusOr<Seconds>()>> PeerBuilds::Fastest(Workload& workload) {
  while (libraries_.size() < commands_.size()) {
    SUNDA_ASSIGN_OR_RETURN(SharedLibrary library, Build(commands_[libraries_.size()]));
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

}  // namespace sunda::bench

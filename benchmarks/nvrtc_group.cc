// The time to compile for an NVIDIA GPU, beside NVRTC's.

#include <algorithm>
#include <filesystem>
#include <string>

#include "absl/strings/numbers.h"
#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/groups.h"
#include "benchmarks/peers/nvrtc.h"

namespace sunda::bench {
namespace {

// What `sunda compile --time` reports, which is the first compilation in its process.
absl::StatusOr<Seconds> TimeFirstCompilation(const Workload& workload) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_ASSIGN_OR_RETURN(
      const std::string times,
      folder.Run({std::filesystem::absolute("tools/sunda"), "compile", "-cp",
                  std::filesystem::absolute("benchmarks/workloads/workloads.jar"),
                  workload.kernel().name, "--target=ptx", "--dims=1", "--time", "-o", "out.ptx"}));
  const size_t end = times.rfind(" us");
  const size_t begin = times.rfind(' ', end - 1) + 1;
  double microseconds = 0;
  if (!absl::SimpleAtod(times.substr(begin, end - begin), &microseconds)) {
    return absl::InternalError("sunda printed: " + times);
  }
  return Seconds(microseconds / 1e6);
}

absl::StatusOr<Seconds> BestFirstCompilation(Suite& suite, std::string_view kernel) {
  SUNDA_ASSIGN_OR_RETURN(Workload* const workload, suite.WorkloadOf(kernel, Workload::Size::kFull));
  Seconds best = Seconds::max();
  for (int processes = suite.is_quick() ? 1 : 5; processes > 0; --processes) {
    SUNDA_ASSIGN_OR_RETURN(const Seconds time, TimeFirstCompilation(*workload));
    best = std::min(best, time);
  }
  return best;
}

}  // namespace

absl::Status AddNvrtcGroup(Suite& suite) {
  SUNDA_ASSIGN_OR_RETURN(const Nvrtc nvrtc, Nvrtc::Load());
  Table& table = suite.report().Add({
      .group = "nvrtc",
      .title = "Compiling one kernel for an NVIDIA GPU. `first` is Sunda's first compilation in a "
               "process, to PTX; the others are warm, and the cubins are for sm_90.",
      .unit = "ms",
      .columns = {"first", "NVRTC-PTX", "cubin", "NVRTC-cubin"},
      .ratios = {{"NVRTC / Sunda, PTX", "first", "NVRTC-PTX"},
                 {"NVRTC / Sunda, cubin", "cubin", "NVRTC-cubin"}},
  });

  for (const std::string_view kernel : suite.kernels()) {
    suite.report().MeasureOnce(table, kernel, "first",
                               [&suite, kernel] { return BestFirstCompilation(suite, kernel); });
  }
  suite.MeasureKernels(table, "cubin", [=](Workload& workload) -> absl::StatusOr<Trial> {
    return [=, &workload] {
      return Time([&] {
        SUNDA_ASSIGN_OR_RETURN(const auto compiled, workload.Compile({Architecture::kPtx}));
        return nvrtc.Assemble(compiled.code);
      });
    };
  });
  const auto peer = [&](std::string_view column, Nvrtc::Output output) {
    suite.MeasureKernels(table, column, [=](Workload& workload) -> absl::StatusOr<Trial> {
      return [=, source = CudaSourceOf(workload.name())] {
        return Time([&] { return nvrtc.Compile(source, output); });
      };
    });
  };
  peer("NVRTC-PTX", Nvrtc::Output::kPtx);
  peer("NVRTC-cubin", Nvrtc::Output::kCubin);
  return absl::OkStatus();
}

}  // namespace sunda::bench

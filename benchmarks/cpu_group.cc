#include <iostream>
#include <memory>

#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/groups.h"
#include "benchmarks/peers/ispc.h"
#include "benchmarks/peers/openmp.h"
#include "runtime/discovery.h"

namespace sunda::bench {

absl::Status AddCpuGroup(Suite& suite) {
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> cpu, OpenDevice("cpu"));
  Table& table = suite.report().Add({
      .group = "cpu",
      .title = "Whole launches on " + cpu->description() +
               ", beside HotSpot's parallel streams and clang 19 `-O3` with OpenMP.",
      .unit = "ms",
      .columns = {"Sunda", "HotSpot", "OpenMP"},
      .ratios = {{"HotSpot / Sunda", "Sunda", "HotSpot"}, {"OpenMP / Sunda", "Sunda", "OpenMP"}},
  });
  std::shared_ptr<IspcKernels> ispc;
  if (const std::optional<std::string> compiler = FindTool("ispc")) {
    ispc = std::make_shared<IspcKernels>(*compiler);
    table.title = "Whole launches on " + cpu->description() +
                  ", beside HotSpot's parallel streams, clang 19 `-O3` with OpenMP, and ISPC.";
    table.columns.emplace_back("ISPC");
    table.ratios.push_back({"ISPC / Sunda", "Sunda", "ISPC"});
  } else {
    std::cerr << "Leaving out the column ISPC: there is no ispc on PATH\n";
  }
  table.ratios.push_back({"Best peer / Sunda", "Sunda", Table::kBestPeer});

  // Row by row, so that the times of a ratio meet the same machine. OpenMP's threads spin for a
  // while after their work, which is over before the JVM is warm.
  for (const std::string_view kernel : suite.kernels()) {
    suite.MeasureKernel(table, kernel, "OpenMP", kernel, [](Workload& w) {
      return CheckedTrial(w, Trial([&w] { return TimeOnOpenMp(w); }));
    });
    if (ispc != nullptr) {
      suite.MeasureKernel(table, kernel, "ISPC", kernel,
                          [=](Workload& w) { return ispc->Fastest(w); });
    }
    suite.MeasureHotSpot(table, kernel, kernel);
    suite.MeasureKernel(table, kernel, "Sunda", kernel,
                        [=](Workload& w) { return LaunchTrial(w, cpu); });
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench

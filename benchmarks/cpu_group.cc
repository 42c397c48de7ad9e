#include <iostream>
#include <memory>

#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/groups.h"
#include "benchmarks/peers/builds.h"
#include "runtime/discovery.h"

namespace sunda::bench {
namespace {

// The peers get the instructions that the device uses.
absl::Status AddGroupOn(const char* device, Suite& suite) {
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> cpu, OpenDevice(device));
  const bool has_avx512 = cpu->target()->level == amd64::Level::kAvx512;
  Table& table = suite.report().Add({
      .group = device,
      .title = "Whole launches on " + cpu->description() +
               ", beside HotSpot's parallel streams and clang 19 `-O3` with OpenMP.",
      .unit = "ms",
      .columns = {"Sunda", "HotSpot", "OpenMP"},
      .ratios = {{"HotSpot / Sunda", "Sunda", "HotSpot"}, {"OpenMP / Sunda", "Sunda", "OpenMP"}},
  });
  const auto clang = std::make_shared<PeerBuilds>(PeerBuilds::OfClang(has_avx512));
  std::shared_ptr<PeerBuilds> ispc;
  if (const std::optional<std::string> compiler = FindTool("ispc")) {
    ispc = std::make_shared<PeerBuilds>(PeerBuilds::OfIspc(*compiler, has_avx512));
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
    suite.MeasureKernel(table, kernel, "OpenMP", kernel,
                        [=](Workload& w) { return clang->Fastest(w); });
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

}  // namespace

absl::Status AddCpuGroup(Suite& suite) { return AddGroupOn("cpu", suite); }
absl::Status AddCpuAvx2Group(Suite& suite) { return AddGroupOn("cpu-avx2", suite); }

}  // namespace sunda::bench

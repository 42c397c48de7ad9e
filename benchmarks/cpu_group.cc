#include "base/status.h"
#include "benchmarks/groups.h"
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
  suite.MeasureKernels(table, "Sunda", [=](Workload& w) { return LaunchTrial(w, cpu); });
  suite.MeasureKernels(table, "HotSpot", [](Workload& w) { return CheckedTrial(w, w.OnJvm()); });
  suite.MeasureKernels(table, "OpenMP", [](Workload& w) {
    return CheckedTrial(w, Trial([&w] { return TimeOnOpenMp(w); }));
  });
  return absl::OkStatus();
}

}  // namespace sunda::bench

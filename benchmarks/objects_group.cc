#include <memory>
#include <string_view>

#include "base/status.h"
#include "benchmarks/groups.h"
#include "runtime/discovery.h"

namespace sunda::bench {

absl::Status AddObjectsGroup(Suite& suite) {
  struct Twins {
    std::string_view row;
    std::string_view objects;
    std::string_view flat;
  };
  constexpr Twins kTwins[] = {{"bodies", "nbodyObjects", "nbody"},
                              {"rays", "raytraceObjects", "raytraceFlat"}};

  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> cpu, OpenDevice("cpu"));
  Table& table = suite.report().Add({
      .group = "objects",
      .title = "Whole launches on " + cpu->description() +
               " of kernels written with objects, beside their twins over flat arrays and beside "
               "HotSpot's parallel streams over the objects.",
      .unit = "ms",
      .columns = {"Objects", "Flat", "HotSpot"},
      .ratios = {{"Objects / Flat", "Flat", "Objects"},
                 {"HotSpot / Objects", "Objects", "HotSpot"}},
  });
  const auto on_cpu = [=](Workload& w) { return LaunchTrial(w, cpu); };
  for (const auto [row, objects, flat] : kTwins) {
    suite.MeasureKernel(table, row, "Objects", objects, on_cpu);
    suite.MeasureKernel(table, row, "Flat", flat, on_cpu);
    suite.MeasureHotSpot(table, row, objects);
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench

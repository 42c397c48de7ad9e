// Compiles the workloads for callgrind to count: see compile_cost_test.sh.

#include <valgrind/callgrind.h>

#include <iostream>
#include <memory>
#include <utility>
#include <vector>

#include "base/status.h"
#include "benchmarks/workloads/workload.h"

namespace sunda::bench {
namespace {

constexpr std::pair<const char*, Architecture> kTargets[] = {{"PTX", Architecture::kPtx},
                                                             {"amd64", Architecture::kAmd64}};

absl::Status Run() {
  SUNDA_ASSIGN_OR_RETURN(const auto java, StartWorkloadJvm());
  std::vector<std::unique_ptr<Workload>> workloads;
  for (const std::string_view kernel : kKernelNames) {
    SUNDA_ASSIGN_OR_RETURN(workloads.emplace_back(),
                           Workload::Create(*java, kernel, Workload::Size::kSmall));
  }
  const auto compile_all = [&](Architecture architecture) -> absl::Status {
    for (const auto& workload : workloads) {
      SUNDA_RETURN_IF_ERROR(workload->TimeCompilation({architecture}).status());
    }
    return absl::OkStatus();
  };
  // The first time also loads classes, and sets up the encoder.
  SUNDA_RETURN_IF_ERROR(compile_all(Architecture::kAmd64));
  CALLGRIND_START_INSTRUMENTATION;
  for (const auto& [name, architecture] : kTargets) {
    CALLGRIND_TOGGLE_COLLECT;
    SUNDA_RETURN_IF_ERROR(compile_all(architecture));
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_DUMP_STATS_AT(name);
  }
  CALLGRIND_STOP_INSTRUMENTATION;
  return absl::OkStatus();
}

}  // namespace
}  // namespace sunda::bench

int main() {
  const absl::Status status = sunda::bench::Run();
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}

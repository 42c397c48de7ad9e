#include "benchmarks/suite.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <set>

#include "base/status.h"
#include "benchmark/benchmark.h"

namespace sunda::bench {
namespace {

void PrintUsage(std::ostream& out, std::span<const Group> groups) {
  out << "usage: ./dev bench [GROUP...] [KERNEL...] [--quick] [--benchmark_filter=REGEX]\n\n"
         "Prints Markdown tables on stdout, and progress on stderr. --quick runs each benchmark\n"
         "once on small data, which checks the answers but measures nothing worth quoting.\n"
         "Google Benchmark's other options work too.\n\ngroups:\n";
  for (const Group& group : groups) {
    out << "  " << std::left << std::setw(12) << group.name << group.summary << "\n";
  }
  out << "\nkernels:\n ";
  for (const std::string_view kernel : kKernelNames) out << " " << kernel;
  out << "\n";
}

absl::Status Run(std::span<const Group> groups, const std::set<std::string_view>& named_groups,
                 std::vector<std::string_view> kernels, bool is_quick) {
  SUNDA_ASSIGN_OR_RETURN(const auto java, StartWorkloadJvm());
  Suite suite(*java, std::move(kernels), is_quick);
  for (const Group& group : groups) {
    if (named_groups.empty() ? !group.runs_by_default : !named_groups.contains(group.name)) {
      continue;
    }
    absl::Status status = group.add(suite);
    if (status.ok()) continue;
    if (!absl::IsUnavailable(status) || !named_groups.empty()) return status;
    std::cerr << "Skipping the group " << group.name << ": " << status.message() << "\n";
  }
  if (is_quick) std::cout << "A quick run: these figures are not measurements.\n";
  return suite.report().Run();
}

}  // namespace

Suite::Suite(java::JavaEmbedding& java, std::vector<std::string_view> kernels, bool is_quick)
    : java_(java), kernels_(std::move(kernels)), is_quick_(is_quick), report_(is_quick) {}

void Suite::MeasureKernels(Table& table, std::string_view column,
                           const std::function<absl::StatusOr<Trial>(Workload&)>& prepare,
                           Workload::Size size, bool (*includes)(std::string_view kernel)) {
  for (const std::string_view kernel : kernels_) {
    if (includes != nullptr && !includes(kernel)) continue;
    MeasureKernel(table, kernel, column, kernel, prepare, size);
  }
}

void Suite::MeasureKernel(Table& table, std::string_view row, std::string_view column,
                          std::string_view kernel,
                          const std::function<absl::StatusOr<Trial>(Workload&)>& prepare,
                          Workload::Size size) {
  report_.Measure(table, row, column, [=, this]() -> absl::StatusOr<Trial> {
    SUNDA_ASSIGN_OR_RETURN(Workload* const workload, WorkloadOf(kernel, size));
    return prepare(*workload);
  });
}

void Suite::MeasureHotSpot(Table& table, std::string_view row, std::string_view kernel) {
  report_.MeasureOnce(table, row, "HotSpot", [=, this]() -> absl::StatusOr<Seconds> {
    SUNDA_ASSIGN_OR_RETURN(Workload* const workload, WorkloadOf(kernel, Workload::Size::kFull));
    return workload->TimeOnOwnJvm();
  });
}

absl::StatusOr<Workload*> Suite::WorkloadOf(std::string_view kernel, Workload::Size size) {
  if (is_quick_) size = Workload::Size::kSmall;
  std::unique_ptr<Workload>& workload = workloads_[{kernel, size}];
  if (workload == nullptr) {
    SUNDA_ASSIGN_OR_RETURN(workload, Workload::Create(java_, kernel, size));
  }
  return workload.get();
}

absl::StatusOr<Trial> CheckedTrial(Workload& workload, Runner run) {
  return CheckedTrial(workload, Trial([run = std::move(run)] { return Time(run); }));
}

absl::StatusOr<Trial> CheckedTrial(Workload& workload, Trial trial) {
  SUNDA_RETURN_IF_ERROR(workload.Check([&] { return trial().status(); }));
  return trial;
}

absl::StatusOr<Trial> LaunchTrial(Workload& workload, std::shared_ptr<Device> device) {
  SUNDA_ASSIGN_OR_RETURN(Runner run, workload.OnDevice(std::move(device)));
  return CheckedTrial(workload, std::move(run));
}

int Main(int argc, char** argv, std::span<const Group> groups) {
  if (argc == 2 && std::string_view(argv[1]) == "--help") {
    PrintUsage(std::cout, groups);
    return 0;
  }
  benchmark::Initialize(&argc, argv);

  std::set<std::string_view> named_groups;
  std::vector<std::string_view> kernels;
  bool is_quick = false;
  for (const std::string_view word : std::span(argv + 1, argv + argc)) {
    if (word == "--quick") {
      is_quick = true;
    } else if (std::ranges::count(groups, word, &Group::name) != 0) {
      named_groups.insert(word);
    } else if (std::ranges::count(kKernelNames, word) != 0) {
      kernels.push_back(word);
    } else {
      std::cerr << "bench: " << word << " is no group, kernel or option\n\n";
      PrintUsage(std::cerr, groups);
      return 2;
    }
  }
  if (kernels.empty()) kernels.assign(std::begin(kKernelNames), std::end(kKernelNames));

  const absl::Status status = Run(groups, named_groups, std::move(kernels), is_quick);
  if (!status.ok()) std::cerr << "bench: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace sunda::bench

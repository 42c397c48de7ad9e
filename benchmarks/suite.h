// What the groups of benchmarks share: the command line, the JVM and the workloads.

#ifndef SUNDA_BENCHMARKS_SUITE_H_
#define SUNDA_BENCHMARKS_SUITE_H_

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "benchmarks/report.h"
#include "benchmarks/workloads/workload.h"

namespace sunda::bench {

class Suite {
 public:
  Suite(java::JavaEmbedding& java, std::vector<std::string_view> kernels, bool is_quick);

  java::JavaEmbedding& java() { return java_; }
  Report& report() { return report_; }
  std::span<const std::string_view> kernels() const { return kernels_; }
  bool is_quick() const { return is_quick_; }

  // Measures a column of the table, with a row for each selected kernel that it `includes`. A
  // kernel's data is made when it is first needed, and every column then uses the same arrays.
  void MeasureKernels(Table& table, std::string_view column,
                      const std::function<absl::StatusOr<Trial>(Workload&)>& prepare,
                      Workload::Size size = Workload::Size::kFull,
                      bool (*includes)(std::string_view kernel) = nullptr);
  // One cell, whichever kernels are selected.
  void MeasureKernel(Table& table, std::string_view row, std::string_view column,
                     std::string_view kernel,
                     const std::function<absl::StatusOr<Trial>(Workload&)>& prepare,
                     Workload::Size size = Workload::Size::kFull);

  // The column "HotSpot": the kernel as a parallel stream, in a JVM of its own.
  void MeasureHotSpot(Table& table, std::string_view row, std::string_view kernel);

  absl::StatusOr<Workload*> WorkloadOf(std::string_view kernel, Workload::Size size);

 private:
  java::JavaEmbedding& java_;
  std::vector<std::string_view> kernels_;
  bool is_quick_;
  std::map<std::pair<std::string_view, Workload::Size>, std::unique_ptr<Workload>> workloads_;
  Report report_;
};

// Trials that time `run`, provided that it gives the JVM's answer.
absl::StatusOr<Trial> CheckedTrial(Workload& workload, Runner run);
absl::StatusOr<Trial> CheckedTrial(Workload& workload, Trial trial);
// The same, for whole launches through Sunda.
absl::StatusOr<Trial> LaunchTrial(Workload& workload, std::shared_ptr<Device> device);

struct Group {
  std::string_view name;
  std::string_view summary;
  // kUnavailable skips the group, unless it was asked for by name.
  absl::Status (*add)(Suite& suite);
  bool runs_by_default = true;
};

// Returns the exit status: 1 if a benchmark failed or gave a wrong answer, and 2 for bad usage.
int Main(int argc, char** argv, std::span<const Group> groups);

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_SUITE_H_

#include "runtime/cpu/cpu_device.h"

#include <sched.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/check.h"
#include "base/status.h"
#include "runtime/cpu/cpu_kernel.h"
#include "runtime/cpu/cpu_quota.h"

namespace sunda {
namespace {

std::vector<std::string> MissingFeatures() {
  const std::pair<const char*, bool> features[] = {
      {"AVX2", __builtin_cpu_supports("avx2")},   {"FMA", __builtin_cpu_supports("fma")},
      {"BMI1", __builtin_cpu_supports("bmi")},    {"BMI2", __builtin_cpu_supports("bmi2")},
      {"LZCNT", __builtin_cpu_supports("lzcnt")}, {"POPCNT", __builtin_cpu_supports("popcnt")},
  };
  std::vector<std::string> missing;
  for (const auto& [name, is_supported] : features) {
    if (!is_supported) missing.emplace_back(name);
  }
  return missing;
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads) : threads_(threads) {}

  std::string_view name() const override { return "cpu"; }

  std::string description() const override {
    const int count = threads_.pool.max_workers() + 1;
    return absl::StrCat("AVX2 on ", count, count == 1 ? " thread" : " threads");
  }

  std::optional<Target> target() const override { return Target{Architecture::kAmd64}; }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    SUNDA_ASSIGN_OR_RETURN(ExecutableMemory code, MapExecutable(compiled.code));
    return std::make_unique<CpuKernel>(threads_, std::move(code), compiled.kernel.work_per_item);
  }

 private:
  CpuThreads threads_;
};

}  // namespace

int AvailableCpuCount() {
  cpu_set_t mask[8192 / CPU_SETSIZE];  // Linux has at most 8192 processors.
  const int count =
      sched_getaffinity(0, sizeof(mask), mask) == 0 ? CPU_COUNT_S(sizeof(mask), mask) : 1;
  return std::min(count, CpuQuota().value_or(count));
}

absl::StatusOr<std::shared_ptr<Device>> OpenCpuDevice(int threads) {
  SUNDA_CHECK(threads >= 1);
  if (const std::vector<std::string> missing = MissingFeatures(); !missing.empty()) {
    return absl::UnavailableError("the processor lacks " + absl::StrJoin(missing, ", "));
  }
  return std::make_shared<CpuDevice>(threads);
}

}  // namespace sunda

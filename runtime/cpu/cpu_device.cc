#include "runtime/cpu/cpu_device.h"

#include <sched.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/amd64/level.h"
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

// These also ask whether the operating system saves the registers.
amd64::Level BestLevel() {
  const bool has_avx512 =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vbmi") &&
      __builtin_cpu_supports("avx512vpopcntdq");
  return has_avx512 ? amd64::Level::kAvx512 : amd64::Level::kAvx2;
}

class CpuDevice final : public Device {
 public:
  CpuDevice(std::string_view name, amd64::Level level, int threads)
      : name_(name), level_(level), threads_(threads) {}

  std::string_view name() const override { return name_; }

  std::string description() const override {
    const int count = threads_.pool.max_workers() + 1;
    return absl::StrCat(std::string(amd64::InstructionSetOf(level_).name), " on ", count,
                        count == 1 ? " thread" : " threads");
  }

  std::optional<Target> target() const override {
    return Target{.architecture = Architecture::kAmd64, .level = level_};
  }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    SUNDA_ASSIGN_OR_RETURN(ExecutableMemory code, MapExecutable(compiled.code));
    return std::make_unique<CpuKernel>(threads_, std::move(code), compiled.kernel.work_per_item);
  }

 private:
  const std::string_view name_;
  const amd64::Level level_;
  CpuThreads threads_;
};

}  // namespace

int AvailableCpuCount() {
  cpu_set_t mask[8192 / CPU_SETSIZE];  // Linux has at most 8192 processors.
  const int count =
      sched_getaffinity(0, sizeof(mask), mask) == 0 ? CPU_COUNT_S(sizeof(mask), mask) : 1;
  return std::min(count, CpuQuota().value_or(count));
}

absl::StatusOr<std::shared_ptr<Device>> OpenCpuDevice(int threads, bool only_avx2) {
  SUNDA_CHECK(threads >= 1);
  if (const std::vector<std::string> missing = MissingFeatures(); !missing.empty()) {
    return absl::UnavailableError("the processor lacks " + absl::StrJoin(missing, ", "));
  }
  if (only_avx2) return std::make_shared<CpuDevice>("cpu-avx2", amd64::Level::kAvx2, threads);
  return std::make_shared<CpuDevice>("cpu", BestLevel(), threads);
}

}  // namespace sunda

// The share of the processors' time that Linux's control groups allow, as a container's limit.

#ifndef SUNDA_RUNTIME_CPU_CPU_QUOTA_H_
#define SUNDA_RUNTIME_CPU_CPU_QUOTA_H_

#include <optional>
#include <string>

namespace sunda {

// In processors, rounded up: the least quota of this process's group and of those around it, in
// either version of cgroups. Nothing if there is none. `root` is put before each path that is read.
std::optional<int> CpuQuota(const std::string& root = "");

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_CPU_QUOTA_H_

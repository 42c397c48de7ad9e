#include "runtime/cpu/cpu_quota.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace sunda {
namespace {

constexpr int kUnlimited = INT_MAX;

using Words = std::vector<std::string>;

Words LinesOf(const std::string& path) {
  std::ifstream file(path);
  Words lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

bool ListsCpu(const std::string& list) { return absl::StrContains("," + list + ",", ",cpu,"); }

// A line is "ID:CONTROLLERS:PATH", with no controllers in version 2.
std::optional<std::string> GroupOf(const Words& memberships, bool is_version_2) {
  for (const std::string& line : memberships) {
    const Words fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3 && (is_version_2 ? fields[1].empty() : ListsCpu(fields[1]))) {
      return fields[2];
    }
  }
  return std::nullopt;
}

// No limit is written "max" in version 2, and -1 in version 1.
int QuotaIn(const std::string& folder, bool is_version_2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (is_version_2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kUnlimited;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, kUnlimited));
}

// A mount is "ID PARENT DEVICE TOP FOLDER OPTIONS... - TYPE SOURCE OPTIONS", where TOP is the group
// that is seen at FOLDER.
int QuotaUnder(const std::string& mount, const Words& memberships, const std::string& root) {
  const Words fields = absl::StrSplit(mount, ' ');
  const auto dash = std::ranges::find(fields, "-");
  if (dash - fields.begin() < 5 || fields.end() - dash < 4) return kUnlimited;
  const bool is_version_2 = dash[1] == "cgroup2";
  if (!is_version_2 && !(dash[1] == "cgroup" && ListsCpu(dash[3]))) return kUnlimited;
  const std::optional<std::string> group = GroupOf(memberships, is_version_2);
  std::string top;
  std::string folder;
  if (!group || !absl::CUnescape(fields[3], &top) || !absl::CUnescape(fields[4], &folder)) {
    return kUnlimited;
  }
  if (top == "/") top.clear();
  if (!(*group + "/").starts_with(top + "/")) return kUnlimited;

  folder.insert(0, root);
  int quota = QuotaIn(folder, is_version_2);
  const Words path = absl::StrSplit(group->substr(top.size()), '/', absl::SkipEmpty());
  for (const std::string& name : path) {
    folder.append("/").append(name);
    quota = std::min(quota, QuotaIn(folder, is_version_2));
  }
  return quota;
}

}  // namespace

std::optional<int> CpuQuota(const std::string& root) {
  const Words memberships = LinesOf(root + "/proc/self/cgroup");
  int quota = kUnlimited;
  for (const std::string& mount : LinesOf(root + "/proc/self/mountinfo")) {
    quota = std::min(quota, QuotaUnder(mount, memberships, root));
  }
  return quota != kUnlimited ? std::optional(quota) : std::nullopt;
}

}  // namespace sunda

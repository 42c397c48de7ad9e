#include "runtime/cpu/cpu_quota.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

namespace sunda {
namespace {

struct Machine {
  const char* name;
  std::optional<int> quota;
  std::string groups;
  std::string mounts;
  std::map<std::string, std::string> files;
};

TEST(CpuQuotaTest, IsTheLeastOnTheWayToTheGroup) {
  const std::string disk = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
  const std::string v2 = disk + "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n";
  const std::string v1 = disk + "31 22 0:27 / /set rw - cgroup cgroup rw,cpuset\n" +
                         "32 22 0:28 / /cpu rw - cgroup cgroup rw,cpu,cpuacct\n";
  const Machine machines[] = {
      {"bare", std::nullopt, "", "", {}},
      {"unlimited", std::nullopt, "0::/a\n", v2, {{"/cg/a/cpu.max", "max 100000\n"}}},
      {"container", 2, "0::/\n", v2, {{"/cg/cpu.max", "200000 100000\n"}}},
      {"fraction", 3, "0::/a\n", v2, {{"/cg/a/cpu.max", "250000 100000\n"}}},
      {"sliver", 1, "0::/a:b\n", v2, {{"/cg/a:b/cpu.max", "1000 100000\n"}}},
      {"nested",
       4,
       "0::/a/b/c\n",
       v2,
       {{"/cg/a/cpu.max", "400000 100000\n"},
        {"/cg/a/b/cpu.max", "max 100000\n"},
        {"/cg/a/b/c/cpu.max", "800000 100000\n"},
        {"/cg/a/other/cpu.max", "100000 100000\n"}}},
      {"hybrid",
       6,
       "5:cpuset:/x\n4:cpu,cpuacct:/a/b\n0::/\n",
       v1 + v2,
       {{"/cpu/a/cpu.cfs_quota_us", "300000\n"},
        {"/cpu/a/cpu.cfs_period_us", "50000\n"},
        {"/cpu/a/b/cpu.cfs_quota_us", "-1\n"},
        {"/cpu/a/b/cpu.cfs_period_us", "100000\n"}}},
      {"subtree",
       5,
       "4:cpu:/my pod/a\n",
       "32 22 0:28 /my\\040pod /cpu rw - cgroup cgroup rw,cpu\n",
       {{"/cpu/a/cpu.cfs_quota_us", "500\n"}, {"/cpu/a/cpu.cfs_period_us", "100\n"}}},
      {"elsewhere",
       std::nullopt,
       "0::/pods\n",
       "30 22 0:26 /pod /cg rw - cgroup2 cgroup2 rw\n",
       {{"/cg/cpu.max", "100000 100000\n"}}},
      {"damaged", std::nullopt, "0\n0::/\n", "- cgroup2\n\n" + v2, {{"/cg/cpu.max", "5 0\n"}}},
  };
  for (Machine machine : machines) {
    const std::string root = testing::TempDir() + machine.name;
    machine.files["/proc/self/cgroup"] = machine.groups;
    machine.files["/proc/self/mountinfo"] = machine.mounts;
    for (const auto& [name, text] : machine.files) {
      const std::filesystem::path path = root + name;
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << text;
    }
    EXPECT_EQ(CpuQuota(root), machine.quota) << machine.name;
  }
}

}  // namespace
}  // namespace sunda

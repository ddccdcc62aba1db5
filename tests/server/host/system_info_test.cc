#include "server/host/system_info.h"

#include <filesystem>
#include <string>

#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

TEST(QuotaTest, TakesTheTightestGroupOfEitherVersion) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& path, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root / path).parent_path());
    WriteFile(root / path, text);
  };
  EXPECT_FALSE(ReadCgroupQuota(root.path()).cores);

  write("proc/self/cgroup", "0::/pods/a\n");
  write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/pods/a/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pods/memory.max", "9000\n");
  write("sys/fs/cgroup/pods/a/memory.max", "7000\n");
  EXPECT_EQ(ReadCgroupQuota(root.path()).cores, 3);
  EXPECT_EQ(ReadCgroupQuota(root.path()).memory_bytes, 7000);

  write("proc/self/cgroup", "4:memory:/docker/b\n3:cpu,cpuacct:/docker/b\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  EXPECT_FALSE(ReadCgroupQuota(root.path()).cores);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(ReadCgroupQuota(root.path()).cores, 1);
  EXPECT_EQ(ReadCgroupQuota(root.path()).memory_bytes, 5000);

  write("proc/self/cgroup", "3:cpuacct,cpu:/docker/b\n");
  EXPECT_EQ(ReadCgroupQuota(root.path()).cores, 1);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpuacct,cpu/docker/b/cpu.cfs_quota_us", "200000\n");
  write("sys/fs/cgroup/cpuacct,cpu/docker/b/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ReadCgroupQuota(root.path()).cores, 2);
}

}  // namespace
}  // namespace manyrun::server

#include "common/process_limits.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/temporary_directory.h"

namespace forewarn {
namespace {

class ProcessLimitsTest : public testing::Test {
 protected:
  void Write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << "\n";
  }

  TemporaryDirectory root;
};

TEST_F(ProcessLimitsTest, MemoryIsTheLeastOfAUnitAndItsSlice) {
  Write("proc/self/cgroup", "0::/plant.slice/forewarn.service");
  Write("sys/fs/cgroup/plant.slice/forewarn.service/memory.max", "max");
  EXPECT_GT(MemoryLimit(root.path()), 5000U);
  Write("sys/fs/cgroup/plant.slice/memory.max", "5000");
  EXPECT_EQ(MemoryLimit(root.path()), 5000U);
  Write("sys/fs/cgroup/plant.slice/forewarn.service/memory.max", "4000");
  EXPECT_EQ(MemoryLimit(root.path()), 4000U);
  Write("sys/fs/cgroup/plant.slice/forewarn.service/memory.high", "3000");
  EXPECT_EQ(MemoryLimit(root.path()), 3000U);
}

TEST_F(ProcessLimitsTest, MemoryIsAContainersUnderEitherVersionOfControlGroups) {
  Write("proc/self/cgroup", "0::/");
  Write("sys/fs/cgroup/memory.max", "3000");
  EXPECT_EQ(MemoryLimit(root.path()), 3000U);
  // Here the container's own group is mounted as the root, but named as the host knows it.
  Write("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000");
  EXPECT_EQ(MemoryLimit(root.path()), 2000U);
}

TEST_F(ProcessLimitsTest, CoresFollowTheQuotaOfEitherVersion) {
  const int all = CoreLimit(root.path());
  Write("proc/self/cgroup", "0::/plant.slice/forewarn.service");
  Write("sys/fs/cgroup/plant.slice/forewarn.service/cpu.max", "max 100000");
  EXPECT_EQ(CoreLimit(root.path()), all);
  Write("sys/fs/cgroup/plant.slice/cpu.max", "150000 100000");
  EXPECT_EQ(CoreLimit(root.path()), std::min(all, 2));
  Write("sys/fs/cgroup/plant.slice/cpu.max", "20000 100000");
  EXPECT_EQ(CoreLimit(root.path()), 1);

  Write("proc/self/cgroup", "3:cpu,cpuacct:/docker/abc");
  Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(CoreLimit(root.path()), all);
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000");
  EXPECT_EQ(CoreLimit(root.path()), 1);
}

}  // namespace
}  // namespace forewarn

#include "server/stations/memory/memory_limit.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/temporary_directory.h"

namespace forewarn {
namespace {

class MemoryLimitTest : public testing::Test {
 protected:
  void Write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << "\n";
  }

  TemporaryDirectory root;
};

TEST_F(MemoryLimitTest, IsTheLeastOfAUnitAndItsSlice) {
  Write("proc/self/cgroup", "0::/plant.slice/forewarn.service");
  Write("sys/fs/cgroup/plant.slice/forewarn.service/memory.max", "max");
  EXPECT_GT(MemoryLimit(root.path()), 5000U);
  Write("sys/fs/cgroup/plant.slice/memory.max", "5000");
  EXPECT_EQ(MemoryLimit(root.path()), 5000U);
  Write("sys/fs/cgroup/plant.slice/forewarn.service/memory.max", "4000");
  EXPECT_EQ(MemoryLimit(root.path()), 4000U);
}

TEST_F(MemoryLimitTest, IsAContainersUnderEitherVersionOfControlGroups) {
  Write("proc/self/cgroup", "0::/");
  Write("sys/fs/cgroup/memory.max", "3000");
  EXPECT_EQ(MemoryLimit(root.path()), 3000U);
  // Here the container's own group is mounted as the root, but named as the host knows it.
  Write("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000");
  EXPECT_EQ(MemoryLimit(root.path()), 2000U);
}

}  // namespace
}  // namespace forewarn

#include "support/host_limits.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "support/integers.h"

namespace ffnbench {
namespace {

class HostLimitsTest : public testing::Test {
 protected:
  HostLimitsTest() { put("proc/meminfo", "MemTotal: 16777216 kB\nMemFree: 5 kB\nMemAvailable: 8388608 kB\n"); }
  ~HostLimitsTest() override { std::filesystem::remove_all(root); }

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }

  std::filesystem::path root = testing::TempDir() + "ffnbench-limits-" + std::to_string(getpid());
  HostLimits limits{root};
};

TEST_F(HostLimitsTest, AreTheMachinesWithoutACgroup) {
  EXPECT_EQ(limits.total_bytes(), 16384 * kMiB);
  EXPECT_EQ(limits.free_bytes(), 8192 * kMiB);
  EXPECT_FALSE(limits.cpu_quota());
}

TEST_F(HostLimitsTest, AreTheTightestOfTheVersion2Groups) {
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  put("sys/fs/cgroup/job/cpu.stat", "nr_periods 9\nnr_throttled 4\n");
  put("sys/fs/cgroup/job/memory.max", "1000\n");
  put("sys/fs/cgroup/job/memory.current", "700\n");
  put("sys/fs/cgroup/job/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n");
  put("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  put("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(limits.cpu_quota(), 2.5);
  EXPECT_EQ(limits.throttled_periods(), 4);
  EXPECT_EQ(limits.free_bytes(), 600);
}

TEST_F(HostLimitsTest, AreReadFromVersion1InsideAContainer) {
  put("proc/self/cgroup", "5:cpuset:/docker/a\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(limits.cpu_quota(), 1);
  EXPECT_EQ(limits.free_bytes(), 4000);
}

}  // namespace
}  // namespace ffnbench

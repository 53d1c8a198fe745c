#include <gtest/gtest.h>
#include <omp.h>
#include <sched.h>

#include <cstdlib>

#include "cpu/device/thread_pool.h"
#include "cpu/device/topology.h"

namespace ffnbench::cpu {
namespace {

// Two sockets of two cores, with CPUs numbered as Linux does: n and n + 4 share a core.
Topology server(const std::vector<int>& allowed, std::optional<double> quota = std::nullopt) {
  setenv("HWLOC_SYNTHETIC", "pack:2 l3:1(size=1000) core:2 pu:2(indexes=0,4,1,5,2,6,3,7)", 1);
  Topology topology = read_topology(allowed, quota);
  unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

const std::vector<int> kAll = {0, 1, 2, 3, 4, 5, 6, 7};

TEST(Topology, FillsCoresBeforeTheirSecondThreads) {
  const Topology topology = server(kAll);
  std::vector<int> order;
  order.reserve(kAll.size());
  for (const Processor& processor : topology.processors) order.push_back(processor.os_index);
  EXPECT_EQ(order, kAll);
  EXPECT_EQ(topology.default_threads(), 4);
  EXPECT_EQ(topology.max_threads(), 8);
  EXPECT_EQ(topology.cache_bytes(2), 1000);
  EXPECT_EQ(topology.cache_bytes(3), 2000);
}

TEST(Topology, KeepsWithinAffinityAndQuota) {
  EXPECT_EQ(server({0, 4, 6}).default_threads(), 2);
  EXPECT_EQ(server(kAll, 2.5).default_threads(), 2);
  EXPECT_EQ(server(kAll, 0.5).max_threads(), 1);
}

TEST(Topology, TellsEfficiencyCoresFromBinning) {
  using Marks = std::vector<bool>;
  EXPECT_EQ(of_fastest_kind({{"IntelAtom", 4600}, {"IntelCore", 5000}, {"IntelCore", 5200}}),
            (Marks{false, true, true}));
  EXPECT_EQ(of_fastest_kind({{"IntelAtom", 0}, {"IntelCore", 0}}), (Marks{false, true}));
  EXPECT_EQ(of_fastest_kind({{"", 5100}, {"", 3300}, {"", 4900}}), (Marks{true, false, true}));
  EXPECT_EQ(of_fastest_kind({{}, {}}), (Marks{true, true}));
}

TEST(ThreadPool, StaysPinnedWhenItShrinksAndGrows) {
  const Topology& topology = pool_topology();
  const int most = topology.max_threads();
  for (const int threads : {most, std::min(most, 2), 1, most}) {
    use_threads(threads);
    std::vector<cpu_set_t> masks(threads);
#pragma omp parallel
    sched_getaffinity(0, sizeof(cpu_set_t), &masks.at(omp_get_thread_num()));
    for (int thread = 0; thread < threads; ++thread) {
      EXPECT_EQ(CPU_COUNT(&masks[thread]), 1);
      EXPECT_TRUE(CPU_ISSET(topology.processors[thread].os_index, &masks[thread]));
    }
  }
}

}  // namespace
}  // namespace ffnbench::cpu

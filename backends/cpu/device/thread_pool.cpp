#include "cpu/device/thread_pool.h"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "support/host_limits.h"

namespace ffnbench::cpu {
namespace {

constexpr const char* kPinnedVariable = "FFNBENCH_THREADS_PINNED";

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  // Once OpenMP has places, it has bound this thread to the first, and only they tell what the process may use.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t start = cpus.size();
    cpus.resize(start + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data() + start);
  }
  cpu_set_t mask;
  if (cpus.empty() && sched_getaffinity(0, sizeof(mask), &mask) == 0) {
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
    }
  }
  return cpus;
}

// Pinning threads by hand does not last: when oneDNN opens a smaller parallel region, the runtime may end or
// reshuffle the spare threads. Only OpenMP's own binding holds, and it is read from the environment as the library
// loads. So the program starts itself again, once, before main.
__attribute__((constructor)) void restart_with_pinned_threads(int /*argc*/, char** argv) {
  if (std::getenv(kPinnedVariable) != nullptr) return;
  try {
    std::string places;
    cpu_set_t mask;
    CPU_ZERO(&mask);
    for (const Processor& processor : read_topology(allowed_cpus(), std::nullopt).processors) {
      places += fmt::format("{}{{{}}}", places.empty() ? "" : ",", processor.os_index);
      CPU_SET(processor.os_index, &mask);
    }
    sched_setaffinity(0, sizeof(mask), &mask);
    setenv("OMP_PLACES", places.c_str(), 1);
    setenv("OMP_PROC_BIND", "close", 1);
    setenv("KMP_HOT_TEAMS_MODE", "1", 1);  // LLVM's runtime: spare threads stay in the team
    setenv(kPinnedVariable, "1", 1);
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), argv);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): pool_topology reports it, from main
  }
}

}  // namespace

const Topology& pool_topology() {
  static const Topology kTopology = read_topology(allowed_cpus(), HostLimits().cpu_quota());
  if (omp_get_num_places() == 0) throw std::runtime_error("OpenMP cannot pin its threads here");
  return kTopology;
}

void use_threads(int threads) {
  omp_set_dynamic(0);
  omp_set_num_threads(threads);
}

}  // namespace ffnbench::cpu

#include "cpu/device/cpu_monitor.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "support/host_limits.h"

namespace ffnbench::cpu {

CpuMonitor::CpuMonitor(const Topology& topology, int threads)
    : processors_(topology.processors.begin(), topology.processors.begin() + threads), start_(read()) {}

CpuMonitor::Counters CpuMonitor::read() const {
  Counters counters{.time = std::chrono::steady_clock::now(), .quota_pauses = HostLimits().throttled_periods()};
  std::error_code no_proc;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", no_proc)) {
    std::int64_t running_ns = 0;
    std::int64_t waiting_ns = 0;
    std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
    counters.waiting_ns += waiting_ns;
    counters.threads.insert(thread.path());
  }
  for (const Processor& processor : processors_) {
    for (const char* part : {"core", "package"}) {
      const auto file =
          fmt::format("/sys/devices/system/cpu/cpu{}/thermal_throttle/{}_throttle_count", processor.os_index, part);
      counters.thermal_events += read_kernel_number(file).value_or(0);
    }
  }
  return counters;
}

std::vector<Warning> CpuMonitor::warnings() {
  constexpr double kBusyShare = 0.10;
  const Counters end = read();
  std::vector<Warning> warnings;
  // Threads meet at a barrier after every product, so while one waits, all do: the times add up.
  const double waiting =
      std::chrono::duration<double, std::nano>(end.waiting_ns - start_.waiting_ns) / (end.time - start_.time);
  if (waiting > kBusyShare) warnings.push_back(make_warning(WarningKind::busy));
  if (end.threads != start_.threads) {
    warnings.push_back(make_warning(
        WarningKind::other, "OpenMP ended and started threads inside the timed passes; link LLVM's runtime instead"));
  }
  if (end.thermal_events > start_.thermal_events)
    warnings.push_back(make_warning(WarningKind::throttled, "the processor was too hot"));
  if (end.quota_pauses > start_.quota_pauses)
    warnings.push_back(make_warning(WarningKind::throttled, "the cgroup ran out of CPU quota"));
  for (const char* variable :
       {"ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA", "ONEDNN_CPU_ISA_HINTS", "DNNL_CPU_ISA_HINTS"}) {
    if (const char* limit = std::getenv(variable); limit != nullptr && *limit != '\0') {
      warnings.push_back(make_warning(
          WarningKind::other, fmt::format("{}={} limits the instructions that oneDNN may use", variable, limit)));
    }
  }
  return warnings;
}

}  // namespace ffnbench::cpu

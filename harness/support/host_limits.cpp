#include "support/host_limits.h"

#include <algorithm>
#include <fstream>
#include <string>

#include "support/text.h"

namespace ffnbench {

namespace fs = std::filesystem;

std::optional<std::int64_t> read_kernel_number(const fs::path& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string word; !key.empty() && in >> word && word != key;) {
  }
  std::int64_t number = 0;
  if (in >> number) return number;
  return std::nullopt;
}

// Lines of /proc/self/cgroup read "4:cpu,cpuacct:/job/step" in version 1 and "0::/job/step" in version 2.
std::vector<fs::path> HostLimits::cgroup_folders(std::string_view controller) const {
  std::vector<fs::path> folders;
  std::ifstream groups(root_ / "proc/self/cgroup");
  for (std::string id, names, group;
       std::getline(groups, id, ':') && std::getline(groups, names, ':') && std::getline(groups, group);) {
    if (!names.empty() && std::ranges::count(split(names, ','), controller) == 0) continue;
    fs::path folder = root_ / "sys/fs/cgroup" / names;
    folders.push_back(folder);
    for (const fs::path& part : fs::path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

std::int64_t HostLimits::total_bytes() const {
  return read_kernel_number(root_ / "proc/meminfo", "MemTotal:").value_or(0) * 1024;
}

std::int64_t HostLimits::free_bytes() const {
  struct Files {
    const char* limit;
    const char* usage;
    const char* cache_prefix;
  };
  std::int64_t free = read_kernel_number(root_ / "proc/meminfo", "MemAvailable:").value_or(0) * 1024;
  for (const fs::path& folder : cgroup_folders("memory")) {
    for (const Files& files : {Files{"memory.max", "memory.current", ""}, Files{"memory.high", "memory.current", ""},
                               Files{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}}) {
      const auto limit = read_kernel_number(folder / files.limit);
      if (!limit) continue;
      std::int64_t used = read_kernel_number(folder / files.usage).value_or(0);
      for (const char* cache : {"inactive_file", "active_file"}) {  // the kernel drops these on demand
        used -= read_kernel_number(folder / "memory.stat", std::string(files.cache_prefix) + cache).value_or(0);
      }
      free = std::min(free, *limit - std::max<std::int64_t>(used, 0));
    }
  }
  return std::max<std::int64_t>(free, 0);
}

std::optional<double> HostLimits::cpu_quota() const {
  std::optional<double> tightest;
  for (const fs::path& folder : cgroup_folders("cpu")) {
    double quota = 0;  // stays at 0 for version 2's "max", and version 1 writes -1
    double period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) tightest = std::min(tightest.value_or(quota / period), quota / period);
  }
  return tightest;
}

std::int64_t HostLimits::throttled_periods() const {
  std::int64_t periods = 0;
  for (const fs::path& folder : cgroup_folders("cpu")) {
    periods += read_kernel_number(folder / "cpu.stat", "nr_throttled").value_or(0);
  }
  return periods;
}

}  // namespace ffnbench

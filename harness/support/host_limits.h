#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace ffnbench {

// What the kernel lets this process use, which inside a container or a batch job is less than the machine has.
// Both cgroup versions are read, and the tightest limit on the way up to the root holds.
class HostLimits {
 public:
  explicit HostLimits(std::filesystem::path root = "/") : root_(std::move(root)) {}

  std::int64_t total_bytes() const;
  std::int64_t free_bytes() const;          // what can be had without swapping or meeting the OOM killer
  std::optional<double> cpu_quota() const;  // in CPUs
  std::int64_t throttled_periods() const;   // how often the quota has paused this process's groups so far

 private:
  std::vector<std::filesystem::path> cgroup_folders(std::string_view controller) const;

  std::filesystem::path root_;
};

// The number that a kernel file starts with, or the one that follows `key` in it.
std::optional<std::int64_t> read_kernel_number(const std::filesystem::path& file, std::string_view key = {});

}  // namespace ffnbench

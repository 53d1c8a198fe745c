#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <set>
#include <vector>

#include "backend/backend.h"
#include "cpu/device/topology.h"

namespace ffnbench::cpu {

// Reads the kernel's counters when it is made and when it is asked, and reports those that moved.
class CpuMonitor : public Monitor {
 public:
  CpuMonitor(const Topology& topology, int threads);
  std::vector<Warning> warnings() override;

 private:
  struct Counters {
    std::chrono::steady_clock::time_point time;
    std::int64_t waiting_ns = 0;  // that our threads were ready to run while something else had their CPU
    std::int64_t thermal_events = 0;
    std::int64_t quota_pauses = 0;
    std::set<std::filesystem::path> threads{};
  };
  Counters read() const;

  std::vector<Processor> processors_;
  Counters start_;
};

}  // namespace ffnbench::cpu

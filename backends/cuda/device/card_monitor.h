#pragma once

#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "backend/backend.h"
#include "cuda/device/nvml.h"

namespace ffnbench::cuda {

// Throttling comes and goes within a case, so a thread keeps reading. It asks about other processes once, at the end.
class CardMonitor : public Monitor {
 public:
  CardMonitor(std::string bus_id, bool has_library);
  std::vector<Warning> warnings() override;

 private:
  std::string bus_id_;
  bool has_library_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  std::vector<nvml::Reading> readings_;
  std::jthread watcher_;
};

}  // namespace ffnbench::cuda

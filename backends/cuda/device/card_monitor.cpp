#include "cuda/device/card_monitor.h"

#include <unistd.h>

namespace ffnbench::cuda {

CardMonitor::CardMonitor(std::string bus_id, bool has_library)
    : bus_id_(std::move(bus_id)), has_library_(has_library), watcher_([this](const std::stop_token& stop) {
        do {
          if (const auto reading = nvml::read(bus_id_)) readings_.push_back(*reading);
          std::this_thread::sleep_for(std::chrono::milliseconds(25));
        } while (!stop.stop_requested());
      }) {}

std::vector<Warning> CardMonitor::warnings() {
  watcher_ = {};
  std::vector<Warning> warnings = nvml::throttle_warnings(readings_);
  // The driver may take a second between two samples, and a case can be timed in less.
  const nvml::Users users = nvml::users_since(bus_id_, start_ - std::chrono::seconds(1));
  if (nvml::is_shared(users, getpid())) warnings.push_back(make_warning(WarningKind::busy));
  if (!has_library_)
    warnings.push_back(make_warning(WarningKind::other,
                                    "cuBLASLt is missing, so its kernels had no part in this case or its ceilings"));
  return warnings;
}

}  // namespace ffnbench::cuda

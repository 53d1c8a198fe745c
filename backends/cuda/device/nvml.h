#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spec/warning.h"

// The driver's management library, which we only ever read from. It comes with the driver and may be missing, as in
// some containers, so it is loaded at run time and every answer is optional.
namespace ffnbench::cuda::nvml {

struct Reading {
  unsigned clock_mhz = 0;
  unsigned celsius = 0;
  unsigned long long reasons = 0;  // NVML's bits for what holds the clock down
};

// The processes that have the card open.
struct Users {
  std::size_t computing = 0;                               // as opposed to drawing
  std::optional<std::map<unsigned, unsigned>> percents{};  // of its time, by process id; empty if the driver keeps none
};

std::optional<std::string> driver_version();
std::optional<std::string> pci_identity(const std::string& bus_id);  // "10de:2330"
std::optional<Reading> read(const std::string& bus_id);

Users users_since(const std::string& bus_id, std::chrono::system_clock::time_point since);

// Whether other processes than `ours` took a tenth of the card's time, or might have where the driver cannot tell.
bool is_shared(const Users& users, unsigned ours);

// One for each kind of throttling among the readings.
std::vector<Warning> throttle_warnings(const std::vector<Reading>& readings);

}  // namespace ffnbench::cuda::nvml

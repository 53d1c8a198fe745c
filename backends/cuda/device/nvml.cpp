#include "cuda/device/nvml.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

// Not every toolkit has nvml.h, so the little that we need of its binary interface is spelt out here.
namespace ffnbench::cuda::nvml {
namespace {

constexpr int kMultiprocessorClock = 1;
constexpr int kDieSensor = 0;

struct PciInfo {
  std::array<char, 16> legacy_bus_id;
  unsigned domain, bus, slot;
  unsigned device_and_vendor;
  unsigned subsystem;
  std::array<char, 32> bus_id;
};

struct Process {
  unsigned id;
  unsigned long long bytes;
  unsigned gpu_instance, compute_instance;
};

struct ProcessSample {
  unsigned id;
  unsigned long long time_us;
  unsigned multiprocessor_percent, memory_percent, encoder_percent, decoder_percent;
};

constexpr int kSuccess = 0;
constexpr int kNoSuchFunction = 13;
constexpr int kNothingFound = 6;

// Null if the library is missing, does not start, or lacks the function.
void* find_function(const char* name) {
  static void* const kLibrary = [] {
    void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    auto* start = reinterpret_cast<int (*)()>(library != nullptr ? dlsym(library, "nvmlInit_v2") : nullptr);
    return start != nullptr && start() == 0 ? library : nullptr;
  }();
  return kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
}

template <typename... Arguments>
int status_of(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(find_function(name));
  return function != nullptr ? function(arguments...) : kNoSuchFunction;
}

bool call(const char* name, auto... arguments) { return status_of(name, arguments...) == kSuccess; }

std::vector<Process> list_processes(const char* name, void* device) {
  std::vector<Process> processes(256);
  auto count = static_cast<unsigned>(processes.size());
  processes.resize(call(name, device, &count, processes.data()) ? count : 0);
  return processes;
}

void* find_device(const std::string& bus_id) {
  void* device = nullptr;
  return call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &device) ? device : nullptr;
}

}  // namespace

std::optional<std::string> driver_version() {
  std::array<char, 80> text{};
  if (!call("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size()))) return std::nullopt;
  return text.data();
}

std::optional<std::string> pci_identity(const std::string& bus_id) {
  PciInfo info{};
  void* device = find_device(bus_id);
  if (device == nullptr || !call("nvmlDeviceGetPciInfo_v3", device, &info)) return std::nullopt;
  return fmt::format("{:04x}:{:04x}", info.device_and_vendor & 0xFFFF, info.device_and_vendor >> 16);
}

std::optional<Reading> read(const std::string& bus_id) {
  Reading reading;
  void* device = find_device(bus_id);
  // The first name came with driver 535, and the second is on its way out.
  if (device == nullptr || !(call("nvmlDeviceGetCurrentClocksEventReasons", device, &reading.reasons) ||
                             call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reading.reasons))) {
    return std::nullopt;
  }
  call("nvmlDeviceGetClockInfo", device, kMultiprocessorClock, &reading.clock_mhz);
  call("nvmlDeviceGetTemperature", device, kDieSensor, &reading.celsius);
  return reading;
}

Users users_since(const std::string& bus_id, std::chrono::system_clock::time_point since) {
  void* device = find_device(bus_id);
  if (device == nullptr) return {};
  std::vector<Process> processes = list_processes("nvmlDeviceGetComputeRunningProcesses_v3", device);
  Users users{.computing = processes.size()};
  std::ranges::copy(list_processes("nvmlDeviceGetGraphicsRunningProcesses_v3", device), std::back_inserter(processes));

  std::vector<ProcessSample> samples(1024);
  auto count = static_cast<unsigned>(samples.size());
  const unsigned long long since_us = since.time_since_epoch() / std::chrono::microseconds(1);
  const int status = status_of("nvmlDeviceGetProcessUtilization", device, samples.data(), &count, since_us);
  if (status != kSuccess && status != kNothingFound) return users;
  samples.resize(status == kSuccess ? count : 0);
  std::map<unsigned, unsigned>& percents = users.percents.emplace();
  for (const Process& process : processes) {  // and so not the worker before this one
    unsigned& percent = percents[process.id];
    for (const ProcessSample& sample : samples) {
      if (sample.id == process.id) percent = std::max(percent, sample.multiprocessor_percent);
    }
  }
  return users;
}

bool is_shared(const Users& users, unsigned ours) {
  constexpr unsigned kBusyPercent = 10;
  if (!users.percents) return users.computing > 1;
  unsigned total = 0;
  unsigned most = 0;
  for (const auto& [id, percent] : *users.percents) {
    total += percent;
    most = std::max(most, percent);
  }
  // In a container the driver knows us by another id, and the busiest process is taken for ours.
  return total - (users.percents->contains(ours) ? users.percents->at(ours) : most) >= kBusyPercent;
}

std::vector<Warning> throttle_warnings(const std::vector<Reading>& readings) {
  struct Cause {
    unsigned long long bits;
    const char* text;
  };
  std::vector<Warning> warnings;
  for (const Cause& cause :
       {Cause{0x04, "its power limit"}, {0x20 | 0x40, "heat"}, {0x08 | 0x80, "a hardware slowdown"}}) {
    std::vector<Reading> throttled = readings;
    std::erase_if(throttled, [&](const Reading& reading) { return (reading.reasons & cause.bits) == 0; });
    if (throttled.empty()) continue;
    const Reading slowest = std::ranges::min(throttled, {}, &Reading::clock_mhz);
    warnings.push_back(make_warning(WarningKind::gpu_throttled, cause.text,
                                    fmt::format("{} MHz, at {} °C", slowest.clock_mhz, slowest.celsius)));
  }
  return warnings;
}

}  // namespace ffnbench::cuda::nvml

// NVML, written against its real header, and so a check of the structures that the backend spells out for itself.

#include <fmt/format.h>
#include <nvml.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "cuda/tests/emulation/machine.h"

using namespace ffnbench::emulation;

namespace {

// Calls fill(entry, id, percent) for this process and each other.
template <typename Entry>
nvmlReturn_t list_processes(Entry* entries, unsigned* count, auto fill) {
  std::map<unsigned, unsigned> processes = machine().other_processes;
  processes[getpid()] = 50;
  if (std::exchange(*count, processes.size()) < processes.size()) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (const auto& [id, percent] : processes) fill(*entries++ = {}, id, percent);
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's are not in our style
nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }

nvmlReturn_t nvmlSystemGetDriverVersion(char* text, unsigned length) {
  *fmt::format_to_n(text, length - 1, "emulated").out = '\0';
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, nvmlDevice_t* device) {
  *device = reinterpret_cast<nvmlDevice_t>(const_cast<Model*>(&kModels.at(std::strtoul(bus_id + 5, nullptr, 16))));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* info) {
  *info = {};
  info->pciDeviceId = reinterpret_cast<const Model*>(device)->pci_device << 16 | 0x10DE;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t /*device*/, unsigned long long* reasons) {
  *reasons = machine().throttle_reasons;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t /*device*/, nvmlClockType_t clock, unsigned* mhz) {
  *mhz = clock == NVML_CLOCK_SM ? 1400 : 0;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t /*device*/, nvmlTemperatureSensors_t sensor, unsigned* celsius) {
  *celsius = sensor == NVML_TEMPERATURE_GPU ? 60 : 0;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* count,
                                                     nvmlProcessInfo_t* infos) {
  return list_processes(infos, count,
                        [](nvmlProcessInfo_t& info, unsigned id, unsigned /*percent*/) { info.pid = id; });
}

nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t /*device*/, nvmlProcessUtilizationSample_t* samples,
                                             unsigned* count, unsigned long long /*since_us*/) {
  return list_processes(samples, count, [](nvmlProcessUtilizationSample_t& sample, unsigned id, unsigned percent) {
    sample.pid = id;
    sample.smUtil = percent;
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

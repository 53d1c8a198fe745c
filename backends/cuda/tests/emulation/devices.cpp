// The machine, and the runtime's calls that describe it.

#include <fmt/format.h>

#include <climits>
#include <cstdlib>

#include "cuda/kernels/kernels.h"
#include "cuda/tests/emulation/machine.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench::emulation {

Machine::Machine() {  // NOLINT(bugprone-random-generator-seed): it is seeded below
  const auto setting = [](const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : otherwise);
  };
  random.seed(std::stoul(setting("FFNBENCH_EMULATED_SEED", "1")));
  const auto planted = magic_enum::enum_cast<Sabotage>(setting("FFNBENCH_EMULATED_SABOTAGE", "none"));
  if (!planted) throw std::invalid_argument("no such sabotage");
  sabotage = *planted;
  const std::string version = setting("FFNBENCH_EMULATED_CUBLAS", "12");
  cublas_versions = version == "none" ? std::set<int>() : std::set{std::stoi(version)};
}

Machine& machine() {
  static Machine the_machine;
  return the_machine;
}

cudaError_t refuse(cudaError_t error, const std::string& why) {
  fmt::print(stderr, "emulated {}: {}\n", model().name, why);
  return error;
}

}  // namespace ffnbench::emulation

bool ffnbench::cuda::is_built_for(int /*capability*/) { return true; }

using namespace ffnbench::emulation;

namespace {

bool exists(int device) { return device >= 0 && device < std::ssize(kModels); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's are not in our style
cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine().driver;
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

// A runtime works on any driver of its own major version, or a later one.
cudaError_t cudaGetDeviceCount(int* count) {
  *count = kModels.size();
  return machine().driver / 1000 < CUDART_VERSION / 1000 ? cudaErrorInsufficientDriver : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  const Model& card = kModels.at(device);
  *properties = {};
  fmt::format_to(properties->name, "Emulated {}", card.name);
  properties->major = card.capability / 10;
  properties->minor = card.capability % 10;
  properties->multiProcessorCount = card.multiprocessors;
  properties->l2CacheSize = card.l2_mib << 20;
  properties->totalGlobalMem = static_cast<std::size_t>(card.memory_gib) << 30;
  properties->sharedMemPerBlockOptin = static_cast<std::size_t>(card.shared_kib) << 10;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  if (length < 13) return cudaErrorInvalidValue;
  *fmt::format_to(text, "0000:{:02x}:00.0", device) = '\0';
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  machine().current = device;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return machine().fault; }

const char* cudaGetErrorString(cudaError_t error) {
  static std::map<cudaError_t, std::string> texts;
  return texts.try_emplace(error, fmt::format("error {}", static_cast<int>(error))).first->second.c_str();
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "backend/backend.h"
#include "cuda/cuda_block.h"
#include "cuda/nvml.h"
#include "cuda/probes.h"
#include "cuda/training_block.h"
#include "support/enum_name.h"

namespace ffnbench {
namespace cuda {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

// Throttling comes and goes within a case, so a reading at each end would miss it.
class CardMonitor : public Monitor {
 public:
  explicit CardMonitor(const std::string& bus_id)
      : watcher_([this, bus_id](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            if (const auto reading = nvml::read(bus_id)) readings_.push_back(*reading);
            std::this_thread::sleep_for(std::chrono::milliseconds(25));
          }
        }) {}

  std::vector<std::string> warnings() override {
    watcher_ = {};
    return nvml::throttle_warnings(readings_);
  }

 private:
  std::vector<nvml::Reading> readings_;
  std::jthread watcher_;
};

class CudaDevice : public Device {
 public:
  explicit CudaDevice(int index) {
    check(cudaGetDeviceProperties(&properties_, index));
    card_ = {index, properties_.major * 10 + properties_.minor, properties_.multiProcessorCount,
             properties_.l2CacheSize};
    check(cudaDriverGetVersion(&card_.driver));
    std::array<char, 32> bus_id{};
    check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), index));
    bus_id_ = bus_id.data();
  }

  bool is_too_old() const { return card_.capability < Card::kOldest; }

  DeviceInfo info() const override {
    int runtime = 0;
    check(cudaRuntimeGetVersion(&runtime));
    return {.id = fmt::format("cuda:{}", card_.index),
            .backend = "cuda",
            .name = properties_.name,
            .hardware_id = nvml::pci_identity(bus_id_).value_or(properties_.name),
            .memory_bytes = static_cast<std::int64_t>(properties_.totalGlobalMem),
            .cache_bytes = card_.l2_bytes,
            .driver = nvml::driver_version(),
            .libraries = {{"CUDA", version_text(runtime)}, {"cuBLASLt", library_version()}},
            .precisions = card_.precisions()};
  }

  Offer offer(const Case& spec) const override {
    if (const int needed = Card::least_capability(spec.precision); card_.capability < needed) {
      throw Unsupported(fmt::format("{} needs compute capability {}.{}, and this card has {}.{}",
                                    name_of(spec.precision), needed / 10, needed % 10, properties_.major,
                                    properties_.minor));
    }
    Offer offer = spec.pass == Pass::train ? offer_training(spec) : offer_block(spec, card_);
    offer.cache_bytes = card_.l2_bytes;
    offer.warm_up = kGpuWarmUp;
    offer.shares_host_memory = properties_.integrated != 0;
    if (!offer.shares_host_memory) offer.own_free_bytes = free_bytes();
    return offer;
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    return (spec.pass == Pass::train ? make_training_block : make_block)(context(), spec, operands, weight_copies);
  }

  std::unique_ptr<Monitor> monitor(const Case& /*spec*/) override { return std::make_unique<CardMonitor>(bus_id_); }

  std::vector<Probe> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) override {
    if (limit == Limit::compute) return compute_probes(context(), spec.precision);
    // A fast card reads the cold bytes in under 100 µs, of which starting a kernel would be several percent.
    return memory_probes(context(), std::clamp(free_bytes() / 4, cold_bytes, 4 * cold_bytes));
  }

 private:
  std::int64_t free_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaSetDevice(card_.index));
    check(cudaMemGetInfo(&free, &total));
    return static_cast<std::int64_t>(free);
  }

  // Made on first use, so that listing the cards takes no memory on any of them.
  const Context& context() {
    check(cudaSetDevice(card_.index));
    if (!context_.library) {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      context_ = {card_, decltype(Context::stream)(stream), open_library()};
    }
    return context_;
  }

  cudaDeviceProp properties_{};
  Card card_;
  std::string bus_id_;
  Context context_;
};

int count_cards() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  if (driver == 0) throw std::runtime_error("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaErrorInsufficientDriver) {
    throw std::runtime_error(fmt::format("the NVIDIA driver is for CUDA {}, and this build needs {}; update the driver",
                                         version_text(driver), version_text(CUDART_VERSION)));
  }
  if (error == cudaErrorNoDevice) throw std::runtime_error("the NVIDIA driver finds no card");
  check(error);
  return count;
}

}  // namespace
}  // namespace cuda

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  for (int index = 0, count = cuda::count_cards(); index < count; ++index) {
    auto device = std::make_unique<cuda::CudaDevice>(index);
    if (!device->is_too_old()) devices.push_back(std::move(device));
  }
  if (devices.empty()) throw std::runtime_error("no card has compute capability 7.5 or newer");
  return devices;
}

}  // namespace ffnbench

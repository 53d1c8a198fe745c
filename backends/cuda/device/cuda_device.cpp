#include "cuda/device/cuda_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backend/executor.h"
#include "cuda/device/card_monitor.h"
#include "cuda/device/probes.h"
#include "cuda/engine.h"
#include "cuda/kernels/kernels.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

class CudaDevice : public Device {
 public:
  CudaDevice(int index, int driver, bool has_library) {
    check(cudaGetDeviceProperties(&properties_, index));
    card_ = {index,
             properties_.major * 10 + properties_.minor,
             properties_.multiProcessorCount,
             properties_.l2CacheSize,
             driver,
             has_library};
    std::array<char, 32> bus_id{};
    check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), index));
    bus_id_ = bus_id.data();
  }

  // Empty if the card can be used.
  std::optional<std::string> obstacle() const {
    if (card_.capability >= Card::kOldest && is_built_for(card_.capability)) return std::nullopt;
    return fmt::format("{} has compute capability {}.{}, and {}", properties_.name, properties_.major,
                       properties_.minor,
                       card_.capability < Card::kOldest ? "7.5 or newer is needed"
                                                        : "this build is for another; scripts/run.sh builds for all");
  }

  DeviceInfo info() const override {
    int runtime = 0;
    check(cudaRuntimeGetVersion(&runtime));
    std::map<std::string, std::string> libraries = {{"CUDA", version_text(runtime)}};
    if (card_.has_library) libraries["cuBLASLt"] = cublas().version();
    return {.id = fmt::format("cuda:{}", card_.index),
            .backend = "cuda",
            .name = properties_.name,
            .hardware_id = nvml::pci_identity(bus_id_).value_or(properties_.name),
            .memory_bytes = static_cast<std::int64_t>(properties_.totalGlobalMem),
            .cache_bytes = card_.l2_bytes,
            .driver = nvml::driver_version(),
            .libraries = libraries,
            .precisions = card_.precisions()};
  }

  Offer offer(const Case& spec) const override {
    if (const int needed = Card::least_capability(spec.precision); card_.capability < needed) {
      throw Unsupported(fmt::format("{} needs compute capability {}.{}, and this card has {}.{}",
                                    name_of(spec.precision), needed / 10, needed % 10, properties_.major,
                                    properties_.minor));
    }
    Offer offer = make_offer(*make_engine(spec, card_, {}), spec);
    offer.cache_bytes = card_.l2_bytes;
    offer.warm_up = kGpuWarmUp;
    offer.shares_host_memory = properties_.integrated != 0;
    if (!offer.shares_host_memory) offer.own_free_bytes = free_bytes();
    return offer;
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    return make_block(make_engine(spec, card_, [this]() -> const Context& { return context(); }), spec, operands,
                      weight_copies);
  }

  std::unique_ptr<Monitor> monitor(const Case& /*spec*/) override {
    return std::make_unique<CardMonitor>(bus_id_, card_.has_library);
  }

  std::vector<ProbeOffer> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) override {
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
    if (!context_.stream) {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      context_ = {card_, decltype(Context::stream)(stream), DeviceBuffer(2 * kAlignment),
                  card_.has_library ? open_library() : nullptr};
    }
    return context_;
  }

  cudaDeviceProp properties_{};
  Card card_;
  std::string bus_id_;
  Context context_;
};

int count_cards(int driver) {
  if (driver == 0) throw std::runtime_error("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaErrorInsufficientDriver) {
    throw std::runtime_error(
        fmt::format("the NVIDIA driver is for CUDA {}, and this build needs {}.0; update the driver",
                    version_text(driver), CUDART_VERSION / 1000));
  }
  if (error == cudaErrorNoDevice) throw std::runtime_error("the NVIDIA driver finds no card");
  check(error);
  return count;
}

}  // namespace

std::vector<std::unique_ptr<Device>> open_cards() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  const int count = count_cards(driver);
  int newest = 0;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index));
    newest = std::max(newest, 10 * properties.major + properties.minor);
  }
  const bool has_library = load_cublas(driver, newest);
  if (!has_library) unusable_devices["cuBLASLt"] = how_to_get_cublas(driver, newest);
  std::vector<std::unique_ptr<Device>> devices;
  std::string reason;
  for (int index = 0; index < count; ++index) {
    auto device = std::make_unique<CudaDevice>(index, driver, has_library);
    if (const auto obstacle = device->obstacle()) {
      reason = unusable_devices[fmt::format("cuda:{}", index)] = *obstacle;
    } else {
      devices.push_back(std::move(device));
    }
  }
  if (devices.empty()) throw std::runtime_error(reason);
  return devices;
}

}  // namespace ffnbench::cuda

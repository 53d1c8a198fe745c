#include "vulkan/device/vulkan_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "backend/executor.h"
#include "support/enum_name.h"
#include "vulkan/device/probes.h"
#include "vulkan/engine.h"

namespace ffnbench {
namespace vulkan {
namespace {

bool matrices_are_turned_off() {
  const char* setting = std::getenv("FFNBENCH_VULKAN_MATRICES");
  return setting != nullptr && std::string_view(setting) == "0";
}

// Vulkan reports neither throttling nor other processes, so only this setting is left to warn of.
class VulkanMonitor : public Monitor {
 public:
  std::vector<Warning> warnings() override {
    if (!matrices_are_turned_off()) return {};
    return {make_warning(WarningKind::other,
                         "FFNBENCH_VULKAN_MATRICES=0 keeps cooperative matrices out of the shaders and the peak rate")};
  }
};

class VulkanDevice : public Device {
 public:
  VulkanDevice(PhysicalDevice physical, int index) : physical_(std::move(physical)), info_(physical_.describe(index)) {}

  DeviceInfo info() const override { return info_; }

  Offer offer(const Case& spec) const override {
    if (spec.pass == Pass::train) throw Unsupported("the Vulkan backend has no training pass");
    if (spec.kernel == Kernel::library)
      throw Unsupported("Vulkan has no vendor library; `best` and `unfused` run our shaders");
    if (std::ranges::count(info_.precisions, spec.precision) == 0) {
      throw Unsupported(spec.precision == Precision::bf16
                            ? "this device has no bf16 cooperative matrices"
                            : fmt::format("the Vulkan backend has no {}", name_of(spec.precision)));
    }
    Offer offer = make_offer(*make_engine(gpu(), spec), spec);
    if (!info_.software) offer.warm_up = kGpuWarmUp;
    offer.own_free_bytes = physical_.free_bytes();
    offer.shares_host_memory = physical_.shares_host_memory();
    return offer;
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    return make_block(make_engine(gpu(), spec), spec, operands, weight_copies);
  }

  std::unique_ptr<Monitor> monitor(const Case& /*spec*/) override { return std::make_unique<VulkanMonitor>(); }

  std::vector<ProbeOffer> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) override {
    if (limit == Limit::compute) return compute_probes(gpu(), traits_of(spec.precision).weights);
    if (physical_.shares_host_memory()) return memory_probes(gpu(), cold_bytes);
    // A fast card reads the cold bytes so soon that starting a dispatch would be a percent of the time.
    return memory_probes(gpu(), std::clamp(physical_.free_bytes() / 4, cold_bytes, 2 * cold_bytes));
  }

 private:
  // Opened on first use, so that listing the devices takes no memory on any of them.
  Gpu& gpu() const {
    if (!gpu_) gpu_ = std::make_unique<Gpu>(physical_);
    return *gpu_;
  }

  PhysicalDevice physical_;
  DeviceInfo info_;
  mutable std::unique_ptr<Gpu> gpu_;
};

}  // namespace

std::vector<std::unique_ptr<Device>> open_restricted_devices(const std::function<void(Capabilities&)>& restrict) {
  const auto instance = std::make_shared<const Instance>();
  std::vector<vk::raii::PhysicalDevice> handles;
  try {
    handles = instance->handle.enumeratePhysicalDevices();
  } catch (const vk::InitializationFailedError&) {  // the loader's word for drivers that all lack their hardware
    handles.clear();
  }
  std::string reason = "no Vulkan driver finds a device";
  std::vector<std::unique_ptr<Device>> devices;
  for (int index = 0; index < std::ssize(handles); ++index) {
    try {
      PhysicalDevice physical(instance, handles[index]);
      restrict(physical.capabilities);
      devices.push_back(std::make_unique<VulkanDevice>(std::move(physical), index));
    } catch (const Unsupported& lack) {
      reason = unusable_devices[fmt::format("vulkan:{}", index)] = lack.what();
    }
  }
  if (devices.empty()) throw std::runtime_error(reason);
  return devices;
}

}  // namespace vulkan

std::vector<std::unique_ptr<Device>> open_devices() {
  return vulkan::open_restricted_devices([](vulkan::Capabilities& capabilities) {
    if (!vulkan::matrices_are_turned_off()) return;
    capabilities.f16 = capabilities.bf16 = capabilities.int8 = std::nullopt;
    std::erase(capabilities.precisions, Precision::bf16);
  });
}

}  // namespace ffnbench

// The real backend's devices, marked as what they are here.

#include "cuda/device/cuda_device.h"

namespace ffnbench {
namespace {

class EmulatedDevice : public Device {
 public:
  explicit EmulatedDevice(std::unique_ptr<Device> real) : real_(std::move(real)) {}

  DeviceInfo info() const override {
    DeviceInfo info = real_->info();
    info.software = true;
    return info;
  }

  Offer offer(const Case& spec) const override {
    Offer offer = real_->offer(spec);
    offer.warm_up = {};
    offer.shares_host_memory = true;
    offer.has_ceilings = false;
    return offer;
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    return real_->build(spec, operands, weight_copies);
  }

  std::unique_ptr<Monitor> monitor(const Case& spec) override { return real_->monitor(spec); }

  std::vector<ProbeOffer> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) override {
    return real_->probes(spec, limit, cold_bytes);
  }

 private:
  std::unique_ptr<Device> real_;
};

}  // namespace

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices = cuda::open_cards();
  for (auto& device : devices) device = std::make_unique<EmulatedDevice>(std::move(device));
  return devices;
}

}  // namespace ffnbench

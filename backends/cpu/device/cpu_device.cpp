#include <fmt/format.h>
#include <hwy/base.h>

#include <algorithm>

#include "backend/backend.h"
#include "backend/executor.h"
#include "cpu/device/cpu_monitor.h"
#include "cpu/device/probes.h"
#include "cpu/device/thread_pool.h"
#include "cpu/engine.h"
#include "cpu/kernels/onednn/library.h"
#include "support/enum_name.h"
#include "support/host_limits.h"

namespace ffnbench {
namespace cpu {
namespace {

constexpr WarmUp kWarmUp{0.04, 0.1};

class CpuDevice : public Device {
 public:
  CpuDevice() : topology_(pool_topology()) { use_threads(topology_.default_threads()); }

  DeviceInfo info() const override {
    const dnnl::version_t* onednn = dnnl::version();
    return {.id = "cpu",
            .backend = "cpu",
            .name = topology_.name,
            .hardware_id = topology_.hardware_id,
            .memory_bytes = HostLimits().total_bytes(),
            .cache_bytes = topology_.cache_bytes(topology_.default_threads()),
            .default_threads = topology_.default_threads(),
            .libraries = {{"oneDNN", fmt::format("{}.{}.{}", onednn->major, onednn->minor, onednn->patch)},
                          {"Highway", fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH)}},
            .precisions = precisions_};
  }

  Offer offer(const Case& spec) const override {
    if (std::ranges::count(precisions_, spec.precision) == 0) {
      throw Unsupported(fmt::format("the CPU backend has no {}", name_of(spec.precision)));
    }
    if (threads_of(spec) > topology_.max_threads()) {
      throw Unsupported(fmt::format("more threads than the {} that affinity and cgroup quota allow this process",
                                    topology_.max_threads()));
    }
    Offer offer = make_offer(*make_engine(spec), spec);
    offer.cache_bytes = topology_.cache_bytes(threads_of(spec));
    offer.warm_up = kWarmUp;
    return offer;
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    use_threads(threads_of(spec));
    return make_block(make_engine(spec), spec, operands, weight_copies);
  }

  std::unique_ptr<Monitor> monitor(const Case& spec) override {
    return std::make_unique<CpuMonitor>(topology_, threads_of(spec));
  }

  std::vector<ProbeOffer> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) override {
    const int threads = threads_of(spec);
    use_threads(threads);
    return limit == Limit::memory ? memory_probes(threads, cold_bytes) : compute_probes(threads, spec.precision);
  }

 private:
  int threads_of(const Case& spec) const { return spec.threads.value_or(topology_.default_threads()); }

  Topology topology_;
  std::vector<Precision> precisions_ = precisions_without({Precision::tf32, Precision::fp8});
};

}  // namespace
}  // namespace cpu

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(std::make_unique<cpu::CpuDevice>());
  return devices;
}

}  // namespace ffnbench

#include "results/result_file.h"

#include <algorithm>

namespace ffnbench {

Ceilings& MeasuredDevice::ceilings_for(std::optional<int> threads) {
  const auto found = std::ranges::find(ceilings, threads, &Ceilings::threads);
  return found != ceilings.end() ? *found : ceilings.emplace_back(Ceilings{.threads = threads});
}

void merge_device(std::vector<MeasuredDevice>& devices, const MeasuredDevice& device) {
  auto known = std::ranges::find(devices, device.info.id, [](const MeasuredDevice& each) { return each.info.id; });
  if (known == devices.end()) known = devices.insert(known, {device.info});
  for (const Ceilings& ceilings : device.ceilings) known->ceilings_for(ceilings.threads).raise_to(ceilings);
}

Ceilings ceilings_of(const Record& record, const std::vector<MeasuredDevice>& devices) {
  for (const MeasuredDevice& device : devices) {
    const auto found = std::ranges::find(device.ceilings, record.spec.threads, &Ceilings::threads);
    if (device.info.id == record.device && found != device.ceilings.end()) return *found;
  }
  return {};
}

}  // namespace ffnbench

#include "runner/schedule.h"

#include <algorithm>
#include <map>
#include <set>

#include "runner/inventory.h"
#include "support/random_bits.h"

namespace ffnbench {

std::vector<Job> running_order(std::vector<Job> jobs, std::uint64_t seed, int round) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> first_position;
  for (const Job& job : jobs) first_position.try_emplace({job.spec.d, job.spec.hidden}, job.position);
  std::ranges::sort(jobs, {}, [&](const Job& job) {
    return std::pair(first_position.at({job.spec.d, job.spec.hidden}), random_bits(seed + round, job.position));
  });
  return jobs;
}

std::vector<DeviceSchedule> make_schedule(const RunPlan& plan, const Inventory& inventory) {
  std::vector<DeviceSchedule> schedule;
  std::map<std::string, std::set<Case>> seen;
  for (const Sweep& sweep : plan.sweeps) {
    for (const DeviceSelector& selector : sweep.devices) {
      for (const DeviceInfo& device : select_devices(inventory, selector)) {
        auto entry = std::ranges::find(schedule, device.id, [](const DeviceSchedule& each) { return each.device.id; });
        if (entry == schedule.end()) entry = schedule.insert(entry, {device, {}});
        for (Case spec : sweep.cases) {
          if (!device.default_threads) spec.threads.reset();
          if (seen[device.id].insert(spec).second) entry->jobs.push_back({spec, 0});
        }
      }
    }
  }
  std::int64_t position = 0;
  for (DeviceSchedule& entry : schedule) {
    for (Job& job : entry.jobs) job.position = position++;
    if (plan.options.shard) {
      const std::vector<Case> cases = plan.cases(entry.device.default_threads.has_value());
      const std::set<Case> share(cases.begin(), cases.end());
      std::erase_if(entry.jobs, [&](const Job& job) { return !share.contains(job.spec); });
    }
  }
  return schedule;
}

}  // namespace ffnbench

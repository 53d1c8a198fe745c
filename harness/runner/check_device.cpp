#include "runner/check_device.h"

#include <fmt/format.h>

#include "runner/device_workers.h"
#include "runner/inventory.h"
#include "spec/check_cases.h"
#include "support/enum_name.h"

namespace ffnbench {

void check_device(DeviceCheck& device, const std::vector<Precision>& precisions,
                  const std::function<void(Precision)>& started) {
  const auto start = std::chrono::steady_clock::now();
  DeviceWorkers workers(device.info, worker_command(device.info.backend));
  const auto check = [&](Case spec, std::optional<Limit> probes) {
    if (device.given_up) return;
    CheckRow row{probes ? fmt::format("{} probes", name_of(*probes)) : case_id(spec),
                 spec.precision,
                 probes ? std::nullopt : std::optional(spec.pass),
                 {}};
    spec.threads = device.info.default_threads;
    try {
      row.checked = workers.ask({.spec = spec, .ceiling = probes, .check = true}).checked.value_or(Checked());
    } catch (const WorkerFailure& failure) {
      row.checked = {failure.status, failure.what()};
    }
    device.rows.push_back(row);
    device.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (ends_worker(row.checked.status)) device.given_up = workers.lasting_fault();
  };
  for (const Precision precision : precisions) {
    if (!device.given_up) started(precision);
    for (const Case& spec : check_cases(precision)) check(spec, std::nullopt);
    check({.precision = precision}, Limit::compute);
    if (precision == precisions.front()) check({.precision = precision}, Limit::memory);
  }
  workers.end_worker();
}

}  // namespace ffnbench

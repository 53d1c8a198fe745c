#include "results/device_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/input_error.h"

namespace ffnbench {
namespace {

// Start times are whole seconds, so two short runs may share one.
auto recency(const LoadedResults* source) {
  std::error_code no_file;
  return std::pair(source->file.run.start_time, std::filesystem::last_write_time(source->path, no_file));
}

bool has_usable_times(const Record& record) {
  const auto is_time = [](double us) { return us > 1e-9 && us < 1e18; };  // so that every ratio is finite
  const auto are_times = [&](const auto& list) { return std::ranges::all_of(values_in(list), is_time); };
  return is_time(record.latency_us.value_or(0)) && !values_in(record.samples_us).empty() &&
         !values_in(record.round_latencies_us).empty() && are_times(record.samples_us) &&
         are_times(record.round_latencies_us) && are_times(record.round_compute_probe_us) &&
         are_times(record.round_memory_probe_us);
}

void add_devices(std::vector<DeviceRun>& runs, const LoadedResults& source) {
  const auto first = std::ssize(runs);
  for (const MeasuredDevice& device : source.file.devices) runs.push_back({&source, &device.info, {}});
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const Record& record : source.file.results) {
    const auto refuse = [&](std::string_view problem) {
      throw InputError(fmt::format("{}: the result {:?} on {:?} {}; give a file as `ffnbench run` wrote it",
                                   source.path.string(), record.id, record.device, problem));
    };
    const auto run = std::ranges::find(runs.begin() + first, runs.end(), record.device,
                                       [](const DeviceRun& each) { return each.device->id; });
    if (run == runs.end()) refuse("is for a device that the file does not list");
    if (!seen.emplace(record.device, record.id).second) refuse("is there twice");
    if (record.status == Status::ok && !has_usable_times(record)) refuse("is ok, but a time is missing or impossible");
    run->records.push_back(&record);
  }
}

}  // namespace

void require_consistent(const LoadedResults& results) {
  std::vector<DeviceRun> unused;
  add_devices(unused, results);
}

std::vector<DeviceRun> device_runs(const std::vector<LoadedResults>& results) {
  std::vector<const LoadedResults*> sources;
  sources.reserve(results.size());
  for (const LoadedResults& source : results) sources.push_back(&source);
  std::ranges::reverse(sources);  // if all else is equal, the later name is the newer
  std::ranges::stable_sort(sources, std::greater(), recency);
  std::vector<DeviceRun> runs;
  for (const LoadedResults* source : sources) add_devices(runs, *source);
  return runs;
}

}  // namespace ffnbench

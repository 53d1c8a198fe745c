#include "analysis/plot/points.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "results/device_run.h"
#include "results/statistics.h"
#include "spec/cost.h"
#include "support/input_error.h"

namespace ffnbench {
namespace {

auto identity(const DeviceRun& run, const Record& record, Ignored ignored) {
  return std::tuple(ignored.host ? "" : run.run().host, ignored.label ? std::nullopt : run.run().label, run.hardware(),
                    run.device->id, record.spec.threads);
}

double weights_of_one_matrix(const Case& spec) {
  return static_cast<double>(spec.d) * static_cast<double>(spec.hidden);
}

// Each token adds the traffic of its x and y, so a narrow block may be memory-bound at every batch.
std::optional<std::int64_t> compute_bound_batch(const Record& record, const Ceilings& ceilings) {
  constexpr std::int64_t kLargestBatch = 1 << 20;
  Record trial;
  trial.spec = record.spec;
  trial.latency_us = record.latency_us;
  const auto is_not_yet = [&](std::int64_t batch) {
    trial.spec.batch = batch;
    set_floor(trial, ceilings);
    return trial.bound != Limit::compute;
  };
  if (weights_of_one_matrix(record.spec) * kLargestBatch > kMaxVolume || is_not_yet(kLargestBatch)) return std::nullopt;
  return *std::ranges::partition_point(std::views::iota(1, int{kLargestBatch}), is_not_yet);
}

// A logarithmic axis has no place for zero.
void require_drawable(const DeviceRun& run, const Record& record) {
  if (!is_ok(&record) || (record.tflops > 0.0 && record.tokens_per_s > 0.0)) return;
  throw InputError(fmt::format("{}: the result {:?} has an impossible rate; give a file as `ffnbench run` wrote it",
                               run.source->path.string(), record.id));
}

void describe(PlotPoint& point, const Ceilings& ceilings) {
  const Record& record = *point.record;
  if (!is_ok(&record)) return;
  point.flops_per_byte = static_cast<double>(flop_count(record.spec)) / static_cast<double>(traffic_bytes(record.spec));
  point.latency_low_us = quantile(values_in(record.samples_us), 0.25);
  point.latency_high_us = quantile(values_in(record.samples_us), 0.75);
  point.read_gb_per_s = ceilings.read_gb_per_s;
  if (ceilings.peak_tflops.contains(record.spec.precision))
    point.peak_tflops = ceilings.peak_tflops.at(record.spec.precision);
  point.compute_bound_batch = compute_bound_batch(record, ceilings);
}

}  // namespace

PlotRows list_points(const std::vector<LoadedResults>& results, Ignored ignored) {
  const std::vector<DeviceRun> newest_first = device_runs(results);
  PlotRows rows;
  std::map<const LoadedResults*, std::size_t> run_index;
  for (const DeviceRun& run : std::views::reverse(newest_first)) {
    if (!run.records.empty() && run_index.try_emplace(run.source, rows.runs.size()).second)
      rows.runs.push_back(run.source);
  }

  std::vector<DeviceRun> as_given = newest_first;
  std::ranges::stable_sort(as_given, {}, &DeviceRun::source);
  std::map<std::invoke_result_t<decltype(identity), DeviceRun, Record, Ignored>, std::size_t> device_index;
  for (const DeviceRun& run : as_given) {
    for (const Record* record : run.records) {
      require_drawable(run, *record);
      const PlotDevice device{run.source, run.device, record->spec.threads};
      const auto [entry, is_new] = device_index.try_emplace(identity(run, *record, ignored), rows.devices.size());
      PlotDevice& known = is_new ? rows.devices.emplace_back(device) : rows.devices[entry->second];
      if (run_index[run.source] > run_index[known.source]) known = device;
      describe(rows.points.emplace_back(record, entry->second, run_index[run.source]),
               ceilings_of(*record, run.source->file.devices));
    }
  }

  std::ranges::stable_sort(rows.points, {}, &PlotPoint::run);
  std::set<std::pair<std::size_t, Case>> seen;
  for (PlotPoint& point : std::views::reverse(rows.points))
    point.current = seen.emplace(point.device, shared_case(point)).second;
  return rows;
}

}  // namespace ffnbench

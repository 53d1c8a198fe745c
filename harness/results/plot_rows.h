#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/compare/case_comparison.h"
#include "results/fields.h"
#include "support/enum_name.h"

// All that the plot script is told: flat tables, which name each other's rows by position and point into the results
// that they were made from. scripts/plots/rows.py is the other end.
namespace ffnbench {

// What keeps one colour: a device of one machine, under one label, with one thread count.
struct PlotDevice {
  const LoadedResults* source;  // its newest run
  const DeviceInfo* info;
  std::optional<int> threads;
  std::string name{};  // unlike any other's
};

struct PlotPoint {
  const Record* record;
  std::size_t device;
  std::size_t run;
  bool current = true;  // no newer run has this case on this device
  double flops_per_byte = 0;
  std::optional<double> latency_low_us{};  // the samples' quartiles
  std::optional<double> latency_high_us{};
  std::optional<double> read_gb_per_s{};  // the ceilings that it was held against
  std::optional<double> peak_tflops{};
  std::optional<std::int64_t> compute_bound_batch{};  // the least at which they make this block compute-bound
};

// What a point is held against.
enum class RatioKind {
  baseline,   // the same case on the baseline device
  lead,       // for the fastest device, the same case on the next fastest
  budget,     // the plain block with as many weights
  fusion,     // the unfused kernel
  precision,  // the widest precision measured
};

struct PlotRatio {
  RatioKind kind;
  std::size_t point;
  std::size_t base;
  double weight_ratio = 1;
  std::optional<double> speed_up{};  // if both have a time
  std::optional<double> floor_speed_up{};
  bool tie = false;
};

// One of the measurements of a case that was repeated on a machine's device.
struct HistoryStep {
  std::size_t point;
  std::size_t line;                          // shared by the steps of one case on one machine and device
  std::optional<double> relative_latency{};  // to the line's first time
  std::optional<CaseVerdict> verdict{};      // of `compare`, against the run of the step before
  std::optional<double> ratio{};
  std::optional<std::string> reason{};
  std::vector<std::string> changes{};  // "version 0.2.0", "oneDNN 3.14.0"
};

struct PlotRows {
  std::vector<const LoadedResults*> runs;  // oldest first
  std::vector<PlotDevice> devices;
  std::size_t baseline = 0;
  std::vector<PlotPoint> points;  // in the order of their runs
  std::vector<PlotRatio> ratios;
  std::vector<HistoryStep> history;
};

void for_each_field(const LoadedResults* run, auto&& field) {
  field("file", run->path.string());
  for_each_field(run->file.run, field);
}

void for_each_field(const PlotDevice& device, auto&& field) {
  for_each_field(*device.info, field);
  field("title", device.name);
  field("host", device.source->file.run.host);
  field("label", device.source->file.run.label);
  field("threads", device.threads);
}

void for_each_field(const PlotPoint& point, auto&& field) {
  for_each_field(*point.record, [&]<typename Value>(const char* name, const Value& value) {
    if constexpr (!std::is_same_v<Value, decltype(Record::samples_us)>) field(name, value);
  });
  field("failed", is_failure(point.record->status));
  field("device_index", point.device);
  field("run_index", point.run);
  field("current", point.current);
  field("flops_per_byte", point.flops_per_byte);
  field("latency_low_us", point.latency_low_us);
  field("latency_high_us", point.latency_high_us);
  field("read_gb_per_s", point.read_gb_per_s);
  field("peak_tflops", point.peak_tflops);
  field("compute_bound_batch", point.compute_bound_batch);
}

void for_each_field(const PlotRatio& ratio, auto&& field) {
  field("kind", ratio.kind);
  field("point", ratio.point);
  field("base", ratio.base);
  field("weight_ratio", ratio.weight_ratio);
  field("speed_up", ratio.speed_up);
  field("floor_speed_up", ratio.floor_speed_up);
  field("tie", ratio.tie);
}

void for_each_field(const HistoryStep& step, auto&& field) {
  field("point", step.point);
  field("line", step.line);
  field("relative_latency", step.relative_latency);
  field("verdict", step.verdict);
  field("regression", step.verdict && is_regression(*step.verdict));
  field("ratio", step.ratio);
  field("reason", step.reason);
  field("changes", step.changes);
}

void for_each_field(const PlotRows& rows, auto&& field) {
  constexpr auto kPrecisions = magic_enum::enum_values<Precision>();
  field("precisions", std::vector(kPrecisions.begin(), kPrecisions.end()));
  field("runs", rows.runs);
  field("devices", rows.devices);
  field("baseline", rows.baseline);
  field("points", rows.points);
  field("ratios", rows.ratios);
  field("history", rows.history);
}

}  // namespace ffnbench

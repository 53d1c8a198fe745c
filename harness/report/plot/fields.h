#pragma once

#include "analysis/plot/rows.h"
#include "results/fields.h"
#include "support/enum_name.h"

// The field names of the JSON that scripts/plots/rows.py reads.
namespace ffnbench {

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

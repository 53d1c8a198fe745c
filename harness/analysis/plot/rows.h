#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/gate/case_comparison.h"
#include "results/result_file.h"

// All that the plot script is told: flat tables, which name each other's rows by position and point into the results
// that they were made from.
namespace ffnbench {

// One series of a plot, with its own colour: a device of one machine, under one label, with one thread count.
struct PlotDevice {
  const LoadedResults* source;  // its newest run
  const DeviceInfo* info;
  std::optional<int> threads;
  std::string name{};  // unique
};

struct PlotPoint {
  const Record* record;
  std::size_t device;
  std::size_t run;
  bool current = true;  // no newer run has this case on this device
  double flops_per_byte = 0;
  std::optional<double> latency_low_us{};  // the samples' quartiles
  std::optional<double> latency_high_us{};
  std::optional<double> read_gb_per_s{};  // the ceilings behind its efficiency
  std::optional<double> peak_tflops{};
  std::optional<std::int64_t> compute_bound_batch{};  // the smallest batch at which the block is compute-bound
};

// What a point is compared with.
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

}  // namespace ffnbench

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spec/case.h"
#include "spec/device_info.h"
#include "spec/warning.h"

namespace ffnbench {

enum class Status { ok, unsupported, out_of_memory, wrong, crashed, timeout };

constexpr bool ends_worker(Status status) { return status == Status::crashed || status == Status::timeout; }

// `unsupported` and `out_of_memory` describe the device, and do not count as failures.
constexpr bool is_failure(Status status) { return status == Status::wrong || ends_worker(status); }

// Samples or rounds that spread or drift by more than this share are flagged.
inline constexpr double kUnsteady = 0.10;

// One case on one device. docs/results.md describes each field; what was not measured is empty.
struct Record {
  std::string id;
  Case spec;  // with the thread count that ran, chosen or not

  std::string host;
  std::optional<std::string> label;
  std::string device;
  std::string device_name;
  std::string backend;
  bool software = false;

  Status status = Status::ok;
  std::optional<std::string> message;
  std::vector<Warning> warnings;
  std::optional<std::string> implementation;
  std::optional<std::string> arithmetic;
  std::optional<double> error;
  std::optional<double> precision_loss;

  std::optional<double> latency_us;
  std::optional<double> latency_min_us;
  std::optional<double> noise;
  std::optional<double> call_latency_us;
  std::optional<double> call_latency_p99_us;
  std::optional<std::vector<double>> samples_us;
  std::optional<std::vector<double>> round_latencies_us;
  std::optional<std::vector<double>> round_compute_probe_us;
  std::optional<std::vector<double>> round_memory_probe_us;
  std::optional<int> busy_rounds;

  std::optional<double> tokens_per_s;
  std::optional<double> tflops;
  std::optional<double> gb_per_s;
  std::optional<double> floor_us;
  std::optional<double> efficiency;
  std::optional<Limit> bound;

  std::int64_t parameters = 0;
  std::int64_t flops = 0;
  std::int64_t weight_bytes = 0;
  std::optional<std::int64_t> activation_bytes;
  std::optional<std::int64_t> workspace_bytes;
  std::optional<std::int64_t> memory_bytes;

  bool operator==(const Record&) const = default;
};

inline bool is_ok(const Record* record) { return record != nullptr && record->status == Status::ok; }

// One of a record's lists; empty if it was not measured.
inline std::span<const double> values_in(const std::optional<std::vector<double>>& list) {
  return list ? std::span(*list) : std::span<const double>();
}

inline std::ptrdiff_t rounds_in(const Record& record) { return std::ssize(values_in(record.round_latencies_us)); }

// The status, and its message if there is one.
std::string outcome_of(const Record& record);

// The device's name, with a mark if it is emulated in software.
inline std::string marked(const std::string& device, bool software) {
  return software ? device + " (software)" : device;
}

// All that is known before anything runs.
Record planned_record(const Case& spec);

// Sets latency_us, and the throughput that follows from it.
void set_latency(Record& record, double latency_us);

// Fills in latency and throughput from the times of one pass: among back-to-back passes, and called alone.
void set_times(Record& record, const std::vector<double>& samples_us, const std::vector<double>& calls_us);

}  // namespace ffnbench

#include "results/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/statistics.h"
#include "spec/cost.h"
#include "support/enum_name.h"

namespace ffnbench {

std::string outcome_of(const Record& record) {
  return fmt::format("{}{}", name_of(record.status), record.message ? ": " + *record.message : "");
}

Record planned_record(const Case& spec) {
  Record record;
  record.id = case_id(spec);
  record.spec = spec;
  record.parameters = parameter_count(spec);
  record.flops = flop_count(spec);
  record.weight_bytes = weight_bytes(spec);
  return record;
}

void set_latency(Record& record, double latency_us) {
  record.latency_us = latency_us;
  record.tokens_per_s = static_cast<double>(record.spec.batch) / latency_us * 1e6;
  record.tflops = static_cast<double>(record.flops) / latency_us * 1e-6;
  record.gb_per_s = static_cast<double>(traffic_bytes(record.spec)) / latency_us * 1e-3;
}

void set_times(Record& record, const std::vector<double>& samples_us, const std::vector<double>& calls_us) {
  constexpr std::size_t kCallsForP99 = 100;

  const double latency_us = median(samples_us);
  const double noise = relative_spread(samples_us);
  set_latency(record, latency_us);
  record.latency_min_us = std::ranges::min(samples_us);
  record.noise = noise;
  record.samples_us = samples_us;
  record.round_latencies_us = std::vector{latency_us};
  record.call_latency_us = median(calls_us);
  if (calls_us.size() >= kCallsForP99) record.call_latency_p99_us = quantile(calls_us, 0.99);

  if (const double change = drift(samples_us); std::abs(change) > kUnsteady) {
    record.warnings.push_back(make_warning(WarningKind::samples_drifted, "", fmt::format("{:+.0f}%", change * 100)));
  } else if (noise > kUnsteady) {
    record.warnings.push_back(make_warning(WarningKind::samples_spread, "", fmt::format("{:.0f}%", noise * 100)));
  }
}

}  // namespace ffnbench

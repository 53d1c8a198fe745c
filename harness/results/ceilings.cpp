#include "results/ceilings.h"

#include <algorithm>

#include "spec/cost.h"

namespace ffnbench {

std::optional<double> Ceilings::rate(Limit limit, Precision precision) const {
  if (limit == Limit::memory && read_gb_per_s) return *read_gb_per_s * 1e9;
  if (limit == Limit::compute && peak_tflops.contains(precision)) return peak_tflops.at(precision) * 1e12;
  return std::nullopt;
}

void Ceilings::raise(Limit limit, Precision precision, double per_second) {
  const double best = std::max(per_second, rate(limit, precision).value_or(0));
  if (limit == Limit::memory) {
    read_gb_per_s = best / 1e9;
  } else {
    peak_tflops[precision] = best / 1e12;
  }
}

void Ceilings::raise_to(const Ceilings& other) {
  read_gb_per_s = std::max(read_gb_per_s, other.read_gb_per_s);
  for (const auto& [precision, tflops] : other.peak_tflops) {
    peak_tflops[precision] = std::max(peak_tflops[precision], tflops);
  }
}

std::optional<double> least_time_us(const Case& spec, const Ceilings& ceilings, Limit limit) {
  const std::optional<double> rate = ceilings.rate(limit, spec.precision);
  if (!rate) return std::nullopt;
  return static_cast<double>(amount_against(limit, spec)) / *rate * 1e6;
}

void set_floor(Record& record, const Ceilings& ceilings) {
  const auto memory_us = least_time_us(record.spec, ceilings, Limit::memory);
  const auto compute_us = least_time_us(record.spec, ceilings, Limit::compute);
  if (!record.latency_us || record.spec.cache == Cache::warm || !memory_us || !compute_us) return;
  const double floor_us = std::max(*memory_us, *compute_us);
  record.floor_us = floor_us;
  record.efficiency = floor_us / *record.latency_us;
  record.bound = *memory_us >= *compute_us ? Limit::memory : Limit::compute;
  const Warning too_fast = make_warning(WarningKind::above_ceiling);
  std::erase(record.warnings, too_fast);
  if (floor_us > *record.latency_us) record.warnings.push_back(too_fast);
}

}  // namespace ffnbench

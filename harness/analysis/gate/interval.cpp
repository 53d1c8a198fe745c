#include "analysis/gate/interval.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "analysis/student_t.h"
#include "results/statistics.h"

namespace ffnbench {
namespace {

using Values = std::vector<double>;

// Noise in times is proportional, so everything here works on logarithms.
Values logs_of(std::span<const double> values) {
  Values logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  return logs;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct Mean {
  double value;
  double variance;  // of `value`
  double freedom;
};

// The mean without a share of the values at each end, with Yuen's variance. With no share, that is Student's.
Mean trimmed_mean(Values values, double share) {
  std::ranges::sort(values);
  const auto cut = static_cast<std::size_t>(share * static_cast<double>(values.size()));
  const auto kept = std::span<const double>(values).subspan(cut, values.size() - 2 * cut);
  const auto count = static_cast<double>(kept.size());
  for (double& value : values) value = std::clamp(value, kept.front(), kept.back());
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return {mean(kept), squares / (count * (count - 1)), count - 1};
}

// With Welch's degrees of freedom, since one side may be far noisier than the other.
Mean difference(const Mean& to, const Mean& from) {
  const double variance = to.variance + from.variance;
  const double share = variance > 0 ? to.variance / variance : 0.5;
  return {to.value - from.value, variance, 1 / (share * share / to.freedom + (1 - share) * (1 - share) / from.freedom)};
}

double margin(const Mean& mean, double risk) { return critical_t(risk, mean.freedom) * std::sqrt(mean.variance); }

RatioEstimate around(double ratio, const Mean& mean, double risk) {
  const double reach = margin(mean, risk);
  const double highest = std::numeric_limits<double>::max();  // JSON has no infinity
  return {ratio, std::min(ratio, std::exp(mean.value - reach)),
          std::clamp(std::exp(mean.value + reach), ratio, highest)};
}

// The plain mean is the sharper on clean rounds, and the trimmed one where some were disturbed. They share the
// risk, so that taking the narrower interval is fair. On few rounds the trimmed one misses about twice as often as its
// formula says, so its share is the smaller.
RatioEstimate narrower(double ratio, const std::function<Mean(double share)>& mean_without, double risk) {
  constexpr double kTrimmedShare = 0.2;
  const RatioEstimate plain = around(ratio, mean_without(0), risk / 2);
  const RatioEstimate trimmed = around(ratio, mean_without(kTrimmedShare), risk / 8);
  return trimmed.high / trimmed.low < plain.high / plain.low ? trimmed : plain;
}

double variance_of(const Sampled& side) {
  constexpr double kQuartilesApart = 1.349;       // in standard deviations
  constexpr std::size_t kIndependentSamples = 5;  // at most: consecutive samples are correlated
  const Values logs = logs_of(side.samples_us);
  const double deviation = (quantile(logs, 0.75) - quantile(logs, 0.25)) / kQuartilesApart;
  return side.process_noise * side.process_noise +
         deviation * deviation / static_cast<double>(std::min(logs.size(), kIndependentSamples));
}

}  // namespace

RatioEstimate estimate_from_rounds(std::span<const double> base_us, std::span<const double> new_us, double risk) {
  const auto shift = [&](double share) {
    return difference(trimmed_mean(logs_of(new_us), share), trimmed_mean(logs_of(base_us), share));
  };
  return narrower(median(new_us) / median(base_us), shift, risk);
}

RatioEstimate estimate_from_pairs(std::span<const double> base_us, std::span<const double> new_us, double risk) {
  Values ratios(std::min(base_us.size(), new_us.size()));
  // A side whose kernels changed on the way has lost its first rounds, so the pairs are the last ones.
  std::ranges::transform(new_us.last(ratios.size()), base_us.last(ratios.size()), ratios.begin(), std::divides());
  const Values logs = logs_of(ratios);
  return narrower(std::exp(median(logs)), [&](double share) { return trimmed_mean(logs, share); }, risk);
}

RatioEstimate estimate_from_samples(const Sampled& base, const Sampled& next, double risk) {
  const double ratio = next.latency_us / base.latency_us;
  return around(
      ratio, {std::log(ratio), variance_of(base) + variance_of(next), std::numeric_limits<double>::infinity()}, risk);
}

}  // namespace ffnbench

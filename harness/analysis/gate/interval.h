#pragma once

#include <span>

// How much longer NEW takes than BASE, and how sure that is. Times must be positive. `risk` is the chance that the
// interval misses the true ratio.
namespace ffnbench {

struct RatioEstimate {
  double ratio = 1;
  double low = 1;
  double high = 1;
};

// Fewer rounds say next to nothing about how rounds vary.
inline constexpr int kLeastRounds = 3;

// These two need kLeastRounds a side. The first takes rounds from separate runs, and gives the ratio of their medians.
// The second takes rounds that alternated, and gives the median of the pairs' ratios, in which drift cancels.
RatioEstimate estimate_from_rounds(std::span<const double> base_us, std::span<const double> new_us, double risk);
RatioEstimate estimate_from_pairs(std::span<const double> base_us, std::span<const double> new_us, double risk);

// A side with too few rounds.
struct Sampled {
  double latency_us;
  std::span<const double> samples_us;
  double process_noise;  // assumed: the relative standard deviation from one process to the next, which samples hide
};

RatioEstimate estimate_from_samples(const Sampled& base, const Sampled& next, double risk);

}  // namespace ffnbench

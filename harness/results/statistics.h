#pragma once

#include <span>

// A list of values must not be empty.
namespace ffnbench {

// Interpolates linearly between the nearest values, as NumPy does by default.
double quantile(std::span<const double> values, double fraction);

inline double median(std::span<const double> values) { return quantile(values, 0.5); }

// The interquartile range over the median.
double relative_spread(std::span<const double> values);

// How far the median of the last third lies above that of the first third: 0.2 for 20%.
double drift(std::span<const double> values);

double geometric_mean(std::span<const double> values);

}  // namespace ffnbench

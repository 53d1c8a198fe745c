#include "results/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace ffnbench {
namespace {

// The chance that |t| exceeds √(freedom·(1/x − 1)). That is the incomplete beta function I_x(freedom/2, 1/2), summed
// here as a power series.
double t_tails(double x, double freedom) {
  const double a = freedom / 2;
  double sum = 0;
  double term = 1;
  for (int n = 0; term > sum * 1e-10; ++n) {
    sum += term;
    term *= x * (a + 0.5 + n) / (a + 1 + n);
  }
  return sum * std::pow(x, a) * std::sqrt((1 - x) / std::numbers::pi) * std::tgamma(a + 0.5) / std::tgamma(a + 1);
}

}  // namespace

double quantile(std::span<const double> values, double fraction) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

double relative_spread(std::span<const double> values) {
  return (quantile(values, 0.75) - quantile(values, 0.25)) / median(values);
}

double drift(std::span<const double> values) {
  const std::size_t third = (values.size() + 2) / 3;
  return median(values.last(third)) / median(values.first(third)) - 1;
}

double geometric_mean(std::span<const double> values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

double critical_t(double risk, double freedom) {
  freedom = std::min(freedom, 100.0);  // the series slows down, while t shrinks by only a few percent more
  double low = 0;
  double high = 1;
  while (high - low > high * 1e-8) {
    const double x = (low + high) / 2;
    (t_tails(x, freedom) < risk ? low : high) = x;
  }
  return std::sqrt(freedom * (1 / high - 1));
}

}  // namespace ffnbench

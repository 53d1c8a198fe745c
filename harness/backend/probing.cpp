#include "backend/probing.h"

#include <cmath>

#include "support/random_bits.h"

namespace ffnbench {

ReadPattern::ReadPattern() : running_sums_(1) {
  constexpr std::uint64_t kWords = std::uint64_t{4} * 65'537;
  for (std::uint64_t i = 0; i < kWords; ++i) {
    words_.push_back(static_cast<std::uint32_t>(random_bits(1, i)));
    running_sums_.push_back(running_sums_.back() + words_.back());
  }
}

std::uint32_t ReadPattern::sum_before(std::int64_t word) const {
  const std::int64_t period = std::ssize(words_);
  return static_cast<std::uint32_t>(word / period) * running_sums_.back() + running_sums_[word % period];
}

bool ReadPattern::has_sums(std::span<const std::uint32_t> sums, std::int64_t part_bytes) const {
  const std::int64_t words = part_bytes / 4;
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
    if (sums[i] != sum_before((i + 1) * words) - sum_before(i * words)) return false;
  }
  return !sums.empty();
}

bool repeats_closely(std::span<const float> results, std::span<const double> expected, double tolerance) {
  double norm = 0;
  for (const double value : expected) norm += value * value;
  if (results.empty() || norm == 0 || results.size() % expected.size() != 0) return false;
  for (; !results.empty(); results = results.subspan(expected.size())) {
    double distance = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) distance += std::pow(results[i] - expected[i], 2);
    if (!(distance <= tolerance * tolerance * norm)) return false;  // a NaN fails too
  }
  return true;
}

Probe grown_probe(std::int64_t least, std::int64_t most, const std::function<Probe(std::int64_t)>& make) {
  constexpr double kBusySeconds = 0.005;
  for (std::int64_t size = least;; size *= 2) {
    Probe probe = make(size);
    probe.work->run(0, 1);  // some drivers finish compiling here
    if (size >= most || probe.work->run(0, 1).device_seconds >= kBusySeconds) return probe;
  }
}

}  // namespace ffnbench

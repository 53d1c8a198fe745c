#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/backend.h"

// What the probes of all GPUs share: data whose sums are known, and finding a size that fills the device.
namespace ffnbench {

// Random 32-bit words that a memory probe repeats through its buffer. Random, since real data draws more power than
// zeros. The period is 16 bytes times a prime, so a kernel that reads the wrong part of the buffer gets another sum.
class ReadPattern {
 public:
  ReadPattern();

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words_)); }

  // Whether sums[i] is the sum, modulo 2³², of the words in the buffer's i-th part of `part_bytes`.
  bool has_sums(std::span<const std::uint32_t> sums, std::int64_t part_bytes) const;

 private:
  std::uint32_t sum_before(std::int64_t word) const;

  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> running_sums_;
};

// Whether `results` is `expected` over and over, each time within `tolerance` of that vector's norm. A compute probe's
// workgroups all multiply the same operands.
bool repeats_closely(std::span<const float> results, std::span<const double> expected, double tolerance);

// Doubles the size, from `least` up to `most`, until one pass takes 5 ms: long enough that starting it and its last,
// partly filled wave of workgroups cost nothing, and short enough for the slowest device.
Probe grown_probe(std::int64_t least, std::int64_t most, const std::function<Probe(std::int64_t size)>& make);

}  // namespace ffnbench

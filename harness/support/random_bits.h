#pragma once

#include <cstdint>

namespace ffnbench {

// Element `counter` of the SplitMix64 sequence for `key`. It needs no state, so any number of threads give the
// same values, and unlike the standard distributions it is the same with every compiler.
constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t bits = key + (counter + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

}  // namespace ffnbench

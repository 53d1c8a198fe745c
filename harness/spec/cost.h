#pragma once

#include <algorithm>
#include <cstdint>

#include "spec/case.h"
#include "spec/device_info.h"

namespace ffnbench {

// Limits on a case, far above what any memory holds, under which no count of FLOPs or bytes overflows 64 bits.
inline constexpr std::int64_t kMaxSize = 2'147'483'647;  // for each of d, hidden and batch
inline constexpr double kMaxVolume = 1e17;               // for their product

constexpr bool has_possible_size(const Case& spec) {
  const auto [least, most] = std::minmax({spec.d, spec.hidden, spec.batch});
  return least >= 1 && most <= kMaxSize &&
         static_cast<double>(spec.d * spec.hidden) * static_cast<double>(spec.batch) <= kMaxVolume;
}

constexpr std::int64_t up_matrices(const Case& spec) { return spec.block.gated ? 2 : 1; }

constexpr std::int64_t weight_count(const Case& spec) { return (up_matrices(spec) + 1) * spec.d * spec.hidden; }

constexpr std::int64_t parameter_count(const Case& spec) {
  return weight_count(spec) + (spec.bias ? up_matrices(spec) * spec.hidden + spec.d : 0);
}

// The products only: a multiplication and an addition for each weight and token, and twice that again for gradients.
constexpr std::int64_t flop_count(const Case& spec) {
  return 2 * weight_count(spec) * spec.batch * (spec.pass == Pass::train ? 3 : 1);
}

// Matrices, their scales and biases, without any padding that a device adds.
constexpr std::int64_t weight_bytes(const Case& spec) {
  const FormatTraits traits = traits_of(spec.precision);
  return up_matrices(spec) * spec.hidden * row_bytes(traits.weights, spec.d) +
         spec.d * row_bytes(format_of(spec, Projection::down), spec.hidden) +
         (parameter_count(spec) - weight_count(spec)) * bytes_of(traits.storage);
}

// x or y.
constexpr std::int64_t token_bytes(const Case& spec) {
  return spec.batch * spec.d * bytes_of(traits_of(spec.precision).storage);
}

// What no implementation can avoid moving in one pass: the weights, x and y, and in training the gradient of each.
constexpr std::int64_t traffic_bytes(const Case& spec) {
  return (spec.pass == Pass::train ? 2 : 1) * (weight_bytes(spec) + 2 * token_bytes(spec));
}

constexpr std::int64_t amount_against(Limit limit, const Case& spec) {
  return limit == Limit::memory ? traffic_bytes(spec) : flop_count(spec);
}

}  // namespace ffnbench

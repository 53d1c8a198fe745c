#include "cpu/device/probes.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "backend/host_engine.h"
#include "cpu/kernels/highway/probe_kernels.h"
#include "operands/normal.h"
#include "support/enum_name.h"
#include "support/integers.h"
#include "support/random_bits.h"
#include "support/text.h"

namespace ffnbench::cpu {
namespace {

// Each thread leaves the result of its share, which `is_right` judges.
Probe make_probe(int threads, double amount, const std::function<double(int thread)>& share,
                 const std::function<bool(int thread, double result)>& is_right) {
  const auto results = std::make_shared<std::vector<double>>(threads, NAN);
  const auto verify = [=] {
    bool all_right = true;
    for (int thread = 0; thread < threads; ++thread) {
      const double result = std::exchange((*results)[thread], NAN);
      all_right &= std::isfinite(result) && is_right(thread, result);
    }
    return all_right;
  };
  const auto pass = [=](std::int64_t /*pass*/) {
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int thread = 0; thread < threads; ++thread) (*results)[thread] = share(thread);
  };
  return {host_work(pass), amount, verify};
}

// What one round of the multiply probe sums, by plain loops.
double sum_of_products(std::span<const float> values, const MultiplyResult& tile) {
  double total = 0;
  for (; !values.empty(); values = values.subspan((tile.rows + tile.columns) * tile.lanes)) {
    for (std::size_t i = 0; i < tile.rows * tile.lanes; ++i) {
      for (std::size_t column = 0; column < tile.columns; ++column) {
        total += double{values[i]} * values[(tile.rows + column) * tile.lanes + i % tile.lanes];
      }
    }
  }
  return total;
}

NumberFormat operand_format(Format format) { return format == Format::bf16 ? NumberFormat::bf16 : NumberFormat::f32; }

Probe multiply_probe(int threads, Format format) {
  constexpr std::int64_t kRounds = 4999;  // a few hundred microseconds, beside which starting the threads is nothing
  const bool in_bytes = is_quantised(format);
  const NumberFormat stored = operand_format(format);
  const auto operands = std::make_shared<Matrix>(stored, 1, kMultiplyBytes / bytes_of(stored));
  std::vector<float> values(in_bytes ? kMultiplyBytes : operands->size());
  if (in_bytes) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::uint64_t code = random_bits(1, i) % 128;  // no two products of these saturate 16 bits
      values[i] = static_cast<float>(code);
      operands->data()[i] = static_cast<std::byte>(code);
    }
  } else {
    normal_values(1, 1)(0, values);
    for (float& value : values) value += 1;  // or the sum might cancel to less than its rounding
    operands->write(0, values);
    operands->read(0, values);
  }
  const MultiplyResult tile = multiply_as(format, operands->data(), kRounds);
  const double expected = kRounds * sum_of_products(values, tile);
  return make_probe(
      threads, threads * tile.flops, [=](int /*thread*/) { return multiply_as(format, operands->data(), kRounds).sum; },
      [=](int /*thread*/, double sum) {
        return in_bytes ? std::fmod(sum - expected, 1 << 16) == 0 : std::abs(sum / expected - 1) < 0.01;
      });
}

}  // namespace

std::vector<ProbeOffer> memory_probes(int threads, std::int64_t cold_bytes) {
  // An odd count of granules keeps the streams out of each other's cache sets.
  const std::int64_t share_bytes = (ceil_div(cold_bytes, threads * kReadGranule) | 1) * kReadGranule;
  const auto data = std::make_shared<const Matrix>(normal_matrix(NumberFormat::f32, threads, share_bytes / 4, 1));
  std::vector<std::uint32_t> sums(threads);
#pragma omp parallel for schedule(static)
  for (int thread = 0; thread < threads; ++thread) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(data->row(thread));
    sums[thread] = std::accumulate(words, words + data->columns(), std::uint32_t{0});
  }
  std::vector<ProbeOffer> probes;
  for (const int streams : {1, 2, 4}) {
    const auto make = [=] {
      return make_probe(
          threads, static_cast<double>(data->bytes()),
          [=](int thread) { return read_memory(data->row(thread), share_bytes, streams); },
          [=](int thread, double sum) { return sum == sums[thread]; });
    };
    probes.push_back({fmt::format("the probe that reads {}", format_counted(streams, "stream")), make});
  }
  return probes;
}

std::vector<ProbeOffer> compute_probes(int threads, Precision precision) {
  std::vector<ProbeOffer> probes;
  const auto add = [&](Format format) {
    probes.push_back({fmt::format("the {} probe", is_quantised(format) ? "int8" : name_of(operand_format(format))),
                      [=] { return multiply_probe(threads, format); }});
  };
  add(traits_of(precision).weights);
  // On some cores, widening is faster.
  if (precision == Precision::bf16) add(Format::f32);
  return probes;
}

}  // namespace ffnbench::cpu

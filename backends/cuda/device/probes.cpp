#include "cuda/device/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend/engine.h"
#include "backend/probing.h"
#include "cuda/device/graph_replay.h"
#include "cuda/kernels/kernels.h"
#include "cuda/kernels/probes.h"
#include "formats/quantise.h"
#include "operands/normal.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

using SharedBuffer = std::shared_ptr<const DeviceBuffer>;

// Fills a buffer with `period`, over and over.
SharedBuffer repeated(std::span<const std::byte> period, std::int64_t bytes, cudaStream_t stream) {
  const auto buffer = std::make_shared<const DeviceBuffer>(bytes);
  copy_bytes(buffer->data(), period.data(), std::min(std::ssize(period), bytes), stream);
  buffer->replicate(std::ssize(period), bytes, stream);
  return buffer;
}

SharedBuffer poisoned(std::int64_t bytes, cudaStream_t stream) {
  const auto buffer = std::make_shared<const DeviceBuffer>(bytes);
  buffer->fill(kPoison, stream);
  return buffer;
}

template <typename Value>
std::vector<Value> take_results(const DeviceBuffer& buffer, cudaStream_t stream) {
  std::vector<Value> values(buffer.size() / sizeof(Value));
  copy_bytes(values.data(), buffer.data(), buffer.size(), stream);
  buffer.fill(kPoison, stream);
  return values;
}

// A random matrix, since real data draws more power than zeros. Quantised weights stand as their codes.
struct RandomMatrix {
  RandomMatrix(Format format, std::int64_t rows, std::int64_t row_length)
      : columns(row_length), bytes(rows * columns * element_bytes(format)), values(rows * columns) {
    Weights(format, 1, rows * columns, normal_values(1, 1)).copy_padded(0, 0, rows * columns, bytes.data());
    if (is_quantised(format)) {
      dequantise(format, reinterpret_cast<const std::uint8_t*>(bytes.data()), 1, values);
    } else {
      load_values(number_format(format), bytes.data(), values);
    }
  }

  double dot(std::int64_t row, std::int64_t other, std::int64_t depth) const {
    const float* start = &values[row * columns];
    return std::inner_product(start, start + depth, &values[other * columns], 0.0);
  }

  std::int64_t columns;
  std::vector<std::byte> bytes;
  std::vector<float> values;
};

// Tensor cores truncate their sums, and those of fp8 to far fewer bits than f32 has.
double tolerance_of(Precision precision) { return precision == Precision::fp8 ? 0.05 : 0.01; }

// In int8 and fp8 even the library's block spends a part of its time on scales, so its product is timed alone. Both
// operands repeat a few rows, which makes every sum known.
Probe bare_product(const Context& context, Precision precision, std::int64_t side) {
  constexpr std::int64_t kDistinctRows = 13;
  cudaStream_t stream = context.stream.get();
  const RandomMatrix rows(traits_of(precision).weights, 2 * kDistinctRows, 2 * side);
  const std::size_t half = rows.bytes.size() / 2;  // a row times itself would outweigh all other sums
  const SharedBuffer left = repeated(std::span(rows.bytes).first(half), 2 * side * side, stream);
  const SharedBuffer right = repeated(std::span(rows.bytes).last(half), 2 * side * side, stream);
  const SharedBuffer sums = poisoned(side * side * sum_bytes(precision), stream);
  const auto product = std::make_shared<LibraryProduct>(context.library.get(),
                                                        forward_product(precision, side, 2 * side, side), 0, nullptr);
  const auto workspace = std::make_shared<DeviceBuffer>(product->workspace_bytes());
  const auto pass = [=](std::int64_t /*pass*/) {
    product->enqueue(left->data(), right->data(), nullptr, sums->data(), workspace->data(), stream);
  };
  const auto verify = [=] {
    std::vector<double> expected(kDistinctRows * side);
    for (std::int64_t i = 0; i < std::ssize(expected); ++i) {
      expected[i] = i % side < kDistinctRows ? rows.dot(i / side, kDistinctRows + i % side, 2 * side)
                                             : expected[i - kDistinctRows];
    }
    std::vector<float> results(side * side);
    if (precision == Precision::int8) {
      std::ranges::copy(take_results<std::int32_t>(*sums, stream), results.begin());
    } else {
      load_values(NumberFormat::f16, take_results<std::byte>(*sums, stream).data(), results);
      for (float& result : results) result /= kFp8SumFactor;
    }
    const std::size_t whole = results.size() / expected.size() * expected.size();
    const std::span<const float> all(results);
    return repeats_closely(all.first(whole), expected, tolerance_of(precision)) &&
           repeats_closely(all.subspan(whole), std::span(expected).first(all.size() - whole), tolerance_of(precision));
  };
  return {std::make_unique<GraphReplay>(context, 1, pass), 4 * std::pow(side, 3), verify};
}

Probe multiply_probe(const Context& context, Precision precision, const MultiplyProbe& kernel) {
  constexpr std::int64_t kMostBlocks = 1 << 20;
  cudaStream_t stream = context.stream.get();
  const Format format = traits_of(precision).weights;
  const RandomMatrix rows(format, std::int64_t{2} * kOperandRows, kOperandRowBytes / element_bytes(format));
  const SharedBuffer operands = repeated(rows.bytes, std::ssize(rows.bytes), stream);
  double total = 0;
  for (int a = 0; a < kernel.a_rows; ++a) {
    for (int b = 0; b < kernel.b_rows; ++b)
      total += kernel.rounds * std::abs(rows.dot(a, kOperandRows + b, kernel.depth));
  }
  const double flops_per_block = 2.0 * kProbeWarps * kernel.a_rows * kernel.b_rows * kernel.depth * kernel.rounds;
  // After one block, which tells whether the device is far too slow for more, every SM gets the same number.
  return grown_probe(1, kMostBlocks / context.card.multiprocessors, [&](std::int64_t size) {
    const std::int64_t blocks = size == 1 ? 1 : size / 2 * context.card.multiprocessors;
    const SharedBuffer totals = poisoned(blocks * kProbeWarps * bytes_of(NumberFormat::f32), stream);
    const auto pass = [=](std::int64_t /*pass*/) {
      kernel.launch(operands->data(), reinterpret_cast<float*>(totals->data()), blocks, stream);
    };
    const auto verify = [=] {
      return repeats_closely(take_results<float>(*totals, stream), {&total, 1}, tolerance_of(precision));
    };
    return Probe{std::make_unique<GraphReplay>(context, 1, pass), flops_per_block * static_cast<double>(blocks),
                 verify};
  });
}

Probe read_probe(const Context& context, std::int64_t bytes) {
  cudaStream_t stream = context.stream.get();
  const auto pattern = std::make_shared<const ReadPattern>();
  const SharedBuffer data = repeated(pattern->bytes(), round_up(bytes, kMiB), stream);
  const SharedBuffer sums = poisoned(data->size() / kBytesReadByWarp * 4, stream);
  const auto pass = [=](std::int64_t /*pass*/) {
    launch_read_probe(data->data(), data->size(), reinterpret_cast<std::uint32_t*>(sums->data()), stream);
  };
  const auto verify = [=] { return pattern->has_sums(take_results<std::uint32_t>(*sums, stream), kBytesReadByWarp); };
  return {std::make_unique<GraphReplay>(context, 1, pass), static_cast<double>(data->size()), verify};
}

}  // namespace

std::vector<ProbeOffer> memory_probes(const Context& context, std::int64_t bytes) {
  return {{"the read probe", [&context, bytes] { return read_probe(context, bytes); }}};
}

std::vector<ProbeOffer> compute_probes(const Context& context, Precision precision) {
  const Card& card = context.card;
  precision = multiplied_in(precision);
  std::vector<ProbeOffer> probes;
  const auto add = [&](Precision operands, const MultiplyProbe& kernel) {
    probes.push_back({fmt::format("the {} {} probe", name_of(operands), kernel.instruction),
                      [&context, operands, kernel] { return multiply_probe(context, operands, kernel); }});
  };
  // The assembler shares the parts of an emulated `mma` between the probe's rounds, which would count work that is
  // never done. There, and on Turing, others find the peak, and this probe only a rate that lies below it.
  const Precision native = card.has_native_mma(precision) ? precision : Precision::f32;
  add(native, warp_probe(native));
  if (card.is_hopper() && precision != Precision::f32) add(precision, warpgroup_probe(precision));
  if (card.has_block_scaled_mma() && precision == Precision::fp8) add(precision, block_scaled_probe());
  if (card.has_library && has_row_scales(traits_of(precision).weights)) {
    const auto of_side = [&context, precision](std::int64_t side) { return bare_product(context, precision, side); };
    probes.push_back({fmt::format("cuBLASLt's {} product", name_of(precision)),
                      [of_side] { return grown_probe(64, 4096, of_side); }});
  }
  return probes;
}

}  // namespace ffnbench::cuda

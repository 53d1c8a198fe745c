#include "cpu/kernels/elementwise.h"

#include <algorithm>
#include <array>

#include "cpu/kernels/parts.h"
#include "formats/quantise.h"

namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kPart = 2048;             // of a row. Threads share out parts, since a batch may be small.
constexpr std::int64_t kWorthConverting = 8192;  // values that pay for a parallel region

std::byte* element(std::byte* start, const Region& region, std::int64_t row, std::int64_t column) {
  return start == nullptr ? nullptr : start + (row * region.stride + column) * element_bytes(region.format);
}

template <typename Args>
void add_over_parts(Executable& executable, void (*kernel)(const Args&), Activation activation, Activation gate,
                    const std::array<Region, 3>& regions) {
  executable.steps.emplace_back([=](const Bindings& at) {
    const std::array starts = {at[regions[0]], at[regions[1]], at[regions[2]]};
    const Region& shape = regions[0];
#pragma omp parallel for schedule(static) collapse(2) if (shape.rows * shape.columns > kPart)
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      for (std::int64_t first = 0; first < shape.columns; first += kPart) {
        const auto part = [&](int i) { return element(starts[i], regions[i], row, first); };
        kernel({activation, gate, part(0), part(1), part(2), std::min(kPart, shape.columns - first)});
      }
    }
  });
}

void convert_part(Format from, const std::byte* in, Format to, std::byte* out, std::size_t count) {
  if (to == Format::f32) return load_values(number_format(from), in, {reinterpret_cast<float*>(out), count});
  if (from == Format::f32) return store_values(number_format(to), {reinterpret_cast<const float*>(in), count}, out);
  std::array<float, kPart> values;
  load_values(number_format(from), in, std::span(values).first(count));
  store_values(number_format(to), std::span(values).first(count), out);
}

void convert(const Convert& op, const Bindings& at, Range rows) {
  const auto& [in, out] = op;
  const std::array starts = {at[in], at[out]};
  for (std::int64_t row = rows.first; row < rows.end; ++row) {
    const std::byte* from = starts[0] + row * in.stride_bytes();
    std::byte* to = starts[1] + row * out.stride_bytes();
    const std::int64_t real = std::min(in.columns, out.columns);
    for (std::int64_t first = 0; first < real; first += kPart) {
      convert_part(in.format, from + first * element_bytes(in.format), out.format,
                   to + first * element_bytes(out.format), std::min(kPart, real - first));
    }
    std::fill(to + real * element_bytes(out.format), to + out.columns * element_bytes(out.format), std::byte{0});
  }
}

}  // namespace

void add_elementwise(Executable& executable, const Elementwise& op, const Kernels& kernels) {
  add_over_parts(executable, kernels.activate, op.activation, op.gate, {op.in, op.value, op.out});
}

void add_elementwise(Executable& executable, const ElementwiseGradient& op, const Kernels& kernels) {
  add_over_parts(executable, kernels.differentiate, op.activation, op.gate, {op.in, op.value, op.delta});
}

void add_conversions(Executable& executable, const std::vector<Convert>& ops) {
  std::int64_t values = 0;
  for (const Convert& op : ops) values += op.in.rows > 1 ? op.in.rows * op.in.columns : 0;
  executable.steps.emplace_back([ops, is_shared = values > kWorthConverting](const Bindings& at) {
    if (is_shared) {
#pragma omp parallel
      for (const Convert& op : ops) convert(op, at, own_share(op.out.rows));
    } else {  // even a region of one thread costs as much as converting a token
      for (const Convert& op : ops) convert(op, at, {0, op.out.rows});
    }
  });
}

void add_quantise(Executable& executable, const Quantise& op) {
  executable.steps.emplace_back([op](const Bindings& at) {
    const Region& in = op.in;
#pragma omp parallel if (in.rows > 1 && in.rows * in.columns > kWorthConverting)
    {
      std::vector<float> row(op.codes.columns);
#pragma omp for schedule(static)
      for (std::int64_t token = 0; token < in.rows; ++token) {
        load_values(number_format(in.format), element(at[in], in, token, 0), std::span(row).first(in.columns));
        const float largest = largest_magnitude(row);
        const std::span codes(reinterpret_cast<std::uint8_t*>(element(at[op.codes], op.codes, token, 0)), row.size());
        quantise_with(op.codes.format, largest, row, codes.data());
        for (std::uint8_t& code : codes) code += kCodeOffset;
        reinterpret_cast<float*>(at[op.scales])[token] = largest / largest_code(op.codes.format);
      }
    }
  });
}

}  // namespace ffnbench::cpu

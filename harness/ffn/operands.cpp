#include "ffn/operands.h"

#include "ffn/normal.h"
#include "ffn/random_bits.h"

namespace ffnbench {
namespace {

// Each operand has a random sequence of its own. Renumbering changes the data that a seed stands for.
enum Sequence : std::uint64_t { kGate = 0, kUp = 2, kDown = 4, kInputs = 6 };

}  // namespace

Operands make_operands(const Case& spec, std::uint64_t seed) {
  const NumberFormat format = traits_of(spec.precision).storage;
  const auto normal = [&](std::uint64_t sequence, std::int64_t rows, std::int64_t columns, double variance = 1) {
    return std::make_shared<const Matrix>(normal_matrix(format, rows, columns, random_bits(seed, sequence), variance));
  };
  const auto layer = [&](Sequence sequence, std::int64_t outputs, std::int64_t inputs) {
    const ValueSource weights = normal_values(1 / static_cast<double>(inputs), random_bits(seed, sequence));
    return Layer{std::make_shared<const Weights>(format, outputs, inputs, weights),
                 spec.bias ? normal(sequence + 1, 1, outputs) : nullptr};
  };

  // Pre-activations of unit variance would never reach the clamps.
  const double input_variance = spec.block.activation == Activation::clamped_swiglu ? 4 * 4 : 1;
  Operands operands;
  for (int input = 0; input < kInputCount; ++input) {
    operands.inputs[input] = normal(kInputs + input, spec.batch, spec.d, input_variance);
  }
  if (spec.block.gated) operands.gate = layer(kGate, spec.hidden, spec.d);
  operands.up = layer(kUp, spec.hidden, spec.d);
  operands.down = layer(kDown, spec.d, spec.hidden);
  return operands;
}

}  // namespace ffnbench

#include "operands/operands.h"

#include "operands/normal.h"
#include "support/random_bits.h"

namespace ffnbench {
namespace {

// Each operand has a random sequence of its own. Renumbering changes the data that a seed stands for.
enum Sequence : std::uint64_t { kGate = 0, kUp = 2, kDown = 4, kInputs = 6, kOutputGradients = 8 };

}  // namespace

ValueSource input_values(const Case& spec, std::uint64_t seed, int input) {
  return normal_values(input_deviation(spec) * input_deviation(spec), random_bits(seed, kInputs + input));
}

Operands make_operands(const Case& spec, std::uint64_t seed) {
  const FormatTraits traits = traits_of(spec.precision);
  const auto matrix = [&](std::int64_t rows, std::int64_t columns, const ValueSource& source) {
    return std::make_shared<const Matrix>(matrix_of(traits.storage, rows, columns, source));
  };
  const auto layer = [&](Projection which, Sequence sequence, std::int64_t outputs, std::int64_t inputs) {
    const Format format = traits_of(format_of(spec, which)).weights;
    const ValueSource weights = normal_values(1 / static_cast<double>(inputs), random_bits(seed, sequence));
    return Layer{std::make_shared<const Weights>(format, outputs, inputs, weights),
                 spec.bias ? matrix(1, outputs, normal_values(1, random_bits(seed, sequence + 1))) : nullptr};
  };
  Operands operands;
  for (int input = 0; input < kInputCount; ++input) {
    operands.inputs[input] = matrix(spec.batch, spec.d, input_values(spec, seed, input));
    if (spec.pass == Pass::forward) continue;
    operands.output_gradients[input] =
        matrix(spec.batch, spec.d, normal_values(1, random_bits(seed, kOutputGradients + input)));
  }
  if (spec.block.gated) operands.gate = layer(Projection::gate, kGate, spec.hidden, spec.d);
  operands.up = layer(Projection::up, kUp, spec.hidden, spec.d);
  operands.down = layer(Projection::down, kDown, spec.d, spec.hidden);
  return operands;
}

}  // namespace ffnbench

#include "cpu/kernels/onednn/forward_pass.h"

#include <fmt/format.h>

#include "cpu/kernels/elementwise.h"
#include "support/enum_name.h"

namespace ffnbench::cpu {
namespace {

// Of the activations that oneDNN reads and writes. It widens the weights to it as it goes.
NumberFormat working_format(Precision precision) {
  if (has_block_scales(precision) && has_arithmetic(NumberFormat::bf16)) return NumberFormat::bf16;
  const NumberFormat stored = traits_of(precision).storage;
  return !is_quantised(precision) && has_arithmetic(stored) ? stored : NumberFormat::f32;
}

bool converts(Precision precision) { return working_format(precision) != traits_of(precision).storage; }

}  // namespace

std::vector<LibraryOptions> library_options(const Case& spec, bool beside_ours) {
  if (spec.precision == Precision::int8 && !has_exact_int8()) return {};
  const bool fused = spec.kernel != Kernel::unfused;
  // For one token oneDNN prefers plain rows and a kernel of its own. That wins on some processors, and on others
  // takes half as long again, so even `library` tries both.
  const bool has_two_packings = spec.batch == 1 && !converts(spec.precision);
  const Packing first = has_two_packings ? Packing::blocked : Packing::preferred;
  std::vector<LibraryOptions> options = {{fused, first, first}};
  const bool has_epilogue = spec.block.gated || spec.block.activation != Activation::identity;
  if (spec.kernel == Kernel::best && has_epilogue) options.push_back({false, first, first});
  if (has_two_packings && !beside_ours) {
    options.insert(options.end(), {{fused, Packing::blocked, Packing::preferred},
                                   {fused, Packing::preferred, Packing::preferred},
                                   {fused, Packing::preferred, Packing::blocked}});
  }
  return options;
}

std::string describe(const LibraryOptions& options) {
  return fmt::format("oneDNN {}, up {}, down {}", options.fused ? "post-ops" : "unfused", name_of(options.up),
                     name_of(options.down));
}

Constraints constraints_for(const Case& spec, const LibraryOptions& options) {
  Constraints constraints{.fusion = options.fused ? Fusion::epilogues : Fusion::none,
                          .quantises_tokens = has_row_scales(spec.precision)};
  if (converts(spec.precision)) {
    constraints.working_format = working_format(spec.precision);
    // With AVX2, oneDNN widens weights only for whole vectors of outputs. And it refuses a single quantisation block.
    constraints.width_multiple = has_block_scales(spec.precision) ? 2 * kQuantBlockSize : 8;
  }
  return constraints;
}

Executable compile_forward(const Case& spec, const PassPlan& plan, const LibraryOptions& options) {
  Executable executable;
  std::vector<std::string> kernels;
  for (const Op& op : plan.ops) {
    if (const auto* product = std::get_if<Matmul>(&op)) {
      const Packing packing = product->name == "down" ? options.down : options.up;
      kernels.push_back(add_packed_matmul(executable, *product, spec.bias, packing));
    } else if (const auto* elementwise = std::get_if<Elementwise>(&op)) {
      add_library_elementwise(executable, *elementwise);
    } else if (const auto* quantise = std::get_if<Quantise>(&op)) {
      add_quantise(executable, *quantise);
    } else {
      add_conversions(executable, {std::get<Convert>(op)});
    }
  }
  executable.description = fmt::format("oneDNN {}; up: {}; down: {}", options.fused ? "post-ops" : "unfused",
                                       kernels.front(), kernels.back());
  executable.arithmetic = name_of(plan.matmuls().front().left.format);
  return executable;
}

}  // namespace ffnbench::cpu

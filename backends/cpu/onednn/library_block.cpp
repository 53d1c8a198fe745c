#include "cpu/onednn/library_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cpu/onednn/token_codes.h"
#include "ffn/cost.h"
#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

NumberFormat product_format(const PrecisionTraits& traits) {
  if (has_run_scales(traits.weights) && has_arithmetic(NumberFormat::bf16)) return NumberFormat::bf16;
  return !is_quantised(traits.weights) && has_arithmetic(traits.storage) ? traits.storage : NumberFormat::f32;
}

// The activations that oneDNN reads and writes. Where it cannot take the stored format, a pass converts x and y, and
// the product widens the weights as it goes.
struct Layout {
  explicit Layout(const Case& spec)
      : weights(traits_of(spec.precision).weights),
        format(product_format(traits_of(spec.precision))),
        converts(format != traits_of(spec.precision).storage),
        // With AVX2, oneDNN has the widening product only for whole vectors of outputs.
        multiple(has_run_scales(weights) ? 2 * kRunLength : 8),
        hidden(converts ? round_up(spec.hidden, multiple) : spec.hidden),
        d(converts ? round_up(spec.d, multiple) : spec.d) {}

  // How many columns of its input a product takes. Runs have to be whole, and oneDNN refuses a single one.
  std::int64_t inputs(std::int64_t width) const { return has_run_scales(weights) ? round_up(width, multiple) : width; }

  WeightFormat weights;
  NumberFormat format;
  bool converts;
  std::int64_t multiple;
  std::int64_t hidden;  // padded
  std::int64_t d;       // padded
};

// The first `columns` of each row of a matrix.
dnnl::memory view(const Matrix& matrix, std::int64_t columns) {
  const dnnl::memory::desc desc({matrix.rows(), columns}, data_type(matrix.format()), {matrix.columns(), 1});
  return {desc, engine(), const_cast<std::byte*>(matrix.data())};
}

// Columns that `from` lacks become zero.
void convert(const Matrix& from, Matrix& to) {
  constexpr std::int64_t kChunk = 1024;
#pragma omp parallel for schedule(static) if (worth_sharing(from))
  for (std::int64_t token = 0; token < from.rows(); ++token) {
    std::array<float, kChunk> chunk;
    for (std::int64_t first = 0; first < to.columns(); first += kChunk) {
      const auto values = std::span(chunk).first(std::min(kChunk, to.columns() - first));
      const std::int64_t real = std::clamp<std::int64_t>(from.columns() - first, 0, std::ssize(values));
      from.read(token * from.columns() + first, values.first(real));
      std::ranges::fill(values.subspan(real), 0.0F);
      to.write(token * to.columns() + first, values);
    }
  }
}

class LibraryBlock : public Implementation {
 public:
  LibraryBlock(const Case& spec, const LibraryOptions& options, BlockWeights& weights, Matrix& y)
      : layout_(spec),
        options_(options),
        y_(&y),
        gate_(layout_.format, spec.block.gated ? spec.batch : 0, layout_.hidden),
        hidden_(layout_.format, spec.batch, layout_.hidden),
        converted_x_(layout_.format, layout_.converts && !in_int8() ? spec.batch : 0, layout_.inputs(spec.d)),
        wide_y_(NumberFormat::f32, layout_.converts ? spec.batch : 0, layout_.d),
        x_codes_(in_int8() ? spec.batch : 0, spec.d),
        hidden_codes_(in_int8() ? spec.batch : 0, spec.hidden),
        // Where x needs no conversion, y stands in for it until a pass brings one.
        x_(in_int8() ? x_codes_.input() : Input{view(layout_.converts ? converted_x_ : y, layout_.inputs(spec.d))}) {
    Epilogue epilogue{.activation = spec.block.activation};
    if (spec.block.gated) {
      const dnnl::memory gate = view(gate_, layout_.hidden);
      projections_.emplace_back(weights.gate, x_, gate, epilogue, options.up, options.fused);
      epilogue.multiplier = gate;
    }
    projections_.emplace_back(weights.up, x_, view(hidden_, layout_.hidden), epilogue, options.up, options.fused);
    projections_.emplace_back(weights.down,
                              in_int8() ? hidden_codes_.input() : Input{view(hidden_, layout_.inputs(spec.hidden))},
                              view(layout_.converts ? wide_y_ : y, layout_.d), Epilogue{}, options.down, options.fused);
  }

  void run(std::int64_t pass, const Matrix& x) override {
    if (in_int8()) {
      x_codes_.quantise(x);
    } else if (layout_.converts) {
      convert(x, converted_x_);
    } else {
      x_.values.set_data_handle(const_cast<std::byte*>(x.data()));
    }
    for (const Projection& projection : projections_) {
      if (in_int8() && &projection == &projections_.back()) hidden_codes_.quantise(hidden_);
      projection.run(pass);
    }
    if (layout_.converts) convert(wide_y_, *y_);
  }

  std::string description() const override {
    return fmt::format("oneDNN {}; up: {}; down: {}", options_.fused ? "post-ops" : "unfused",
                       projections_.front().description(), projections_.back().description());
  }

  std::string arithmetic() const override {
    return std::string(in_int8() ? name_of(WeightFormat::int8) : name_of(layout_.format));
  }

  std::vector<Buffer> buffers() override {
    std::vector<Buffer> all;
    for (Matrix* matrix : {&gate_, &hidden_}) all.push_back({matrix->data(), matrix->bytes(), true});
    for (Matrix* matrix : {&converted_x_, &wide_y_}) all.push_back({matrix->data(), matrix->bytes()});
    for (const TokenCodes* codes : {&x_codes_, &hidden_codes_}) {
      all.push_back({codes->buffer().data(), codes->buffer().size()});
    }
    for (const Projection& each : projections_) all.push_back({each.scratch().data(), each.scratch().size()});
    return all;
  }

 private:
  bool in_int8() const { return layout_.weights == WeightFormat::int8; }

  Layout layout_;
  LibraryOptions options_;
  Matrix* y_;
  // Those that this block does not need have no rows.
  Matrix gate_;
  Matrix hidden_;
  Matrix converted_x_;
  Matrix wide_y_;
  TokenCodes x_codes_;
  TokenCodes hidden_codes_;
  Input x_;
  std::vector<Projection> projections_;
};

}  // namespace

std::vector<LibraryOptions> library_options(const Case& spec, bool has_rival) {
  const Layout layout(spec);
  if (layout.weights == WeightFormat::int8 && !has_exact_int8()) return {};
  const bool fused = spec.kernel != Kernel::unfused;
  // For one token oneDNN prefers plain rows and a kernel of its own. That wins on some processors, and on others
  // takes half as long again, so even `library` tries both.
  const bool has_two_packings = spec.batch == 1 && !layout.converts;
  const Packing first = has_two_packings ? Packing::blocked : Packing::preferred;
  std::vector<LibraryOptions> options = {{fused, first, first}};
  const bool has_epilogue = spec.block.gated || spec.block.activation != Activation::identity;
  if (spec.kernel == Kernel::best && has_epilogue) options.push_back({false, first, first});
  if (has_two_packings && !has_rival) {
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

std::int64_t bytes_per_token(const Case& spec, const LibraryOptions& /*options*/) {
  const Layout layout(spec);
  const std::int64_t conversions = layout.converts ? 2 * layout.d * bytes_of(NumberFormat::f32) : 0;
  const std::int64_t codes = layout.weights == WeightFormat::int8 ? TokenCodes::bytes_per_token(spec.hidden) : 0;
  return up_matrices(spec) * layout.hidden * bytes_of(layout.format) + conversions + codes;
}

std::unique_ptr<Implementation> implement(const Case& spec, const LibraryOptions& options, BlockWeights& weights,
                                          Matrix& y) {
  return std::make_unique<LibraryBlock>(spec, options, weights, y);
}

}  // namespace ffnbench::cpu

#include "cpu/cpu_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "cpu/host_clock.h"
#include "cpu/projection.h"
#include "cpu/thread_pool.h"
#include "ffn/cost.h"
#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

// The activations that oneDNN reads and writes. Where the processor cannot multiply the stored format, they are
// f32: a pass widens x and narrows y, and the product widens the 16-bit weights in registers.
struct Layout {
  explicit Layout(const Case& spec)
      : stored(traits_of(spec.precision).storage),
        widened(!has_arithmetic(stored)),
        format(widened ? NumberFormat::f32 : stored),
        // With AVX2, oneDNN has that product only for whole vectors of outputs.
        hidden(widened ? round_up(spec.hidden, 8) : spec.hidden),
        outputs(widened ? round_up(spec.d, 8) : spec.d) {}

  NumberFormat stored;
  bool widened;
  NumberFormat format;
  std::int64_t hidden;   // padded
  std::int64_t outputs;  // d, padded
};

enum Knobs : std::size_t { kUp, kDown };

std::vector<ProjectionOptions> candidates(const Case& spec, Knobs knob) {
  const bool fused = spec.kernel != Kernel::unfused;
  // For one token oneDNN prefers plain rows and a kernel of its own. That wins on some processors, and on others
  // takes half as long again, so even `library` tries both.
  const bool has_two_packings = spec.batch == 1 && !Layout(spec).widened;
  const Packing first = has_two_packings ? Packing::blocked : Packing::preferred;
  std::vector<ProjectionOptions> options = {{first, fused}};
  const bool has_epilogue = knob == kUp && (spec.block.gated || spec.block.activation != Activation::identity);
  if (spec.kernel == Kernel::best && has_epilogue) options.push_back({first, false});
  if (has_two_packings) options.push_back({Packing::preferred, fused});
  return options;
}

// The first `columns` of each row of a matrix.
dnnl::memory view(const Matrix& matrix, std::int64_t columns) {
  const dnnl::memory::desc desc({matrix.rows(), columns}, data_type(matrix.format()), {matrix.columns(), 1});
  return {desc, engine(), const_cast<std::byte*>(matrix.data())};
}

std::span<float> row_of(Matrix& wide, std::int64_t row, std::int64_t columns) {
  return {reinterpret_cast<float*>(wide.data()) + row * wide.columns(), static_cast<std::size_t>(columns)};
}

class CpuBlock : public Block {
 public:
  CpuBlock(const Case& spec, const Operands& operands, std::int64_t weight_copies)
      : spec_(spec),
        layout_(spec),
        inputs_(operands.inputs),
        gate_layer_(operands.gate, weight_copies),
        up_layer_(operands.up, weight_copies),
        down_layer_(operands.down, weight_copies),
        gate_(layout_.format, spec.block.gated ? spec.batch : 0, layout_.hidden),
        hidden_(layout_.format, spec.batch, layout_.hidden),
        y_(layout_.stored, spec.batch, spec.d),
        wide_x_(NumberFormat::f32, layout_.widened ? spec.batch : 0, spec.d),
        wide_y_(NumberFormat::f32, layout_.widened ? spec.batch : 0, layout_.outputs),
        x_(view(layout_.widened ? wide_x_ : *inputs_.front(), spec.d)) {}

  void choose(const Choice& choice) override {
    up_options_ = candidates(spec_, kUp).at(choice.at(kUp));
    projections_.clear();
    Epilogue epilogue{.activation = spec_.block.activation};
    if (spec_.block.gated) {
      const dnnl::memory gate = view(gate_, layout_.hidden);
      projections_.emplace_back(gate_layer_, x_, gate, epilogue, up_options_);
      epilogue.multiplier = gate;
    }
    projections_.emplace_back(up_layer_, x_, view(hidden_, layout_.hidden), epilogue, up_options_);
    projections_.emplace_back(down_layer_, view(hidden_, spec_.hidden),
                              view(layout_.widened ? wide_y_ : y_, layout_.outputs), Epilogue{},
                              candidates(spec_, kDown).at(choice.at(kDown)));
  }

  Timing run(std::int64_t first, std::int64_t count) override {
    return time_passes(first, count, [this](std::int64_t pass) {
      take_input(*inputs_[pass % kInputCount]);
      for (const Projection& projection : projections_) projection.run(pass);
      if (layout_.widened) narrow_output();
    });
  }

  void poison() override {
    constexpr std::byte kNan{0xFF};  // all ones is a NaN in every format
    for (Matrix* matrix : {&gate_, &hidden_, &y_, &wide_x_, &wide_y_})
      parallel_fill(matrix->data(), kNan, matrix->bytes());
    for (const Projection& projection : projections_) {
      parallel_fill(projection.scratch().data(), kNan, projection.scratch().size());
    }
  }

  Matrix read() override {
    Matrix copy(y_.format(), y_.rows(), y_.columns());
    parallel_copy(copy.data(), y_.data(), y_.bytes());
    return copy;
  }

  BlockInfo info() const override {
    BlockInfo info{
        .implementation = fmt::format("oneDNN {}; up: {}; down: {}", up_options_.fused ? "post-ops" : "unfused",
                                      projections_.front().description(), projections_.back().description()),
        .arithmetic = std::string(name_of(layout_.format)),
        .weight_bytes = gate_layer_.bytes_per_copy() + up_layer_.bytes_per_copy() + down_layer_.bytes_per_copy(),
        .activation_bytes = inputs_.front()->bytes() + gate_.bytes() + hidden_.bytes() + y_.bytes(),
        .workspace_bytes = wide_x_.bytes() + wide_y_.bytes()};
    for (const Projection& projection : projections_) info.workspace_bytes += projection.scratch().size();
    return info;
  }

 private:
  bool worth_sharing() const { return spec_.batch > 1 && y_.size() > 8192; }

  void take_input(const Matrix& x) {
    if (!layout_.widened) {
      x_.set_data_handle(const_cast<std::byte*>(x.data()));
      return;
    }
#pragma omp parallel for schedule(static) if (worth_sharing())
    for (std::int64_t token = 0; token < spec_.batch; ++token) x.read(token * spec_.d, row_of(wide_x_, token, spec_.d));
  }

  void narrow_output() {
#pragma omp parallel for schedule(static) if (worth_sharing())
    for (std::int64_t token = 0; token < spec_.batch; ++token)
      y_.write(token * spec_.d, row_of(wide_y_, token, spec_.d));
  }

  Case spec_;
  Layout layout_;
  std::array<std::shared_ptr<const Matrix>, kInputCount> inputs_;
  PackedLayer gate_layer_;
  PackedLayer up_layer_;
  PackedLayer down_layer_;
  // Those that this block does not need have no rows.
  Matrix gate_;
  Matrix hidden_;
  Matrix y_;
  Matrix wide_x_;
  Matrix wide_y_;
  dnnl::memory x_;
  ProjectionOptions up_options_;
  std::vector<Projection> projections_;
};

Knob make_knob(const Case& spec, Knobs which, std::string name) {
  Knob knob{std::move(name), {}};
  for (const ProjectionOptions& options : candidates(spec, which)) {
    knob.options.push_back(fmt::format("{} {}", options.fused ? "post-ops" : "unfused", name_of(options.packing)));
  }
  return knob;
}

}  // namespace

Offer offer_block(const Case& spec) {
  constexpr std::int64_t kLargestTile = 64;  // of any layout that oneDNN packs weights in
  constexpr std::int64_t kScratchPerThread = 4 * kMiB;
  const Layout layout(spec);
  Case padded = spec;
  padded.d = round_up(spec.d, kLargestTile);
  padded.hidden = round_up(spec.hidden, kLargestTile);
  const std::int64_t bias_bytes = (parameter_count(padded) - weight_count(padded)) * bytes_of(NumberFormat::f32);
  const std::int64_t matrix_bytes = padded.d * padded.hidden * bytes_of(layout.stored);
  const std::int64_t values_per_token = up_matrices(spec) * layout.hidden + (layout.widened ? 2 * layout.outputs : 0);
  return {.knobs = {make_knob(spec, kUp, "up"), make_knob(spec, kDown, "down")},
          .bytes_per_copy = (up_matrices(spec) + 1) * matrix_bytes + bias_bytes,
          .other_bytes = spec.batch * values_per_token * bytes_of(layout.format) + token_bytes(spec) +
                         spec.threads.value_or(1) * kScratchPerThread};
}

std::unique_ptr<Block> make_block(const Case& spec, const Operands& operands, std::int64_t weight_copies) {
  return std::make_unique<CpuBlock>(spec, operands, weight_copies);
}

}  // namespace ffnbench::cpu

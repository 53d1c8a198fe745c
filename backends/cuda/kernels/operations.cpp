#include "cuda/kernels/operations.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "cuda/kernels/kernels.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

enum Slot : std::uint8_t { kLibraryScratch, kUnpacked, kRawSums };

std::int64_t unpacked_bytes(const ProjectionShape& shape) {
  return has_block_scales(shape.precision) ? shape.bytes(shape.weight_rows() * shape.inputs) : 0;
}

std::int64_t raw_sum_bytes(const Matmul& op) {
  return has_row_scales(op.right.format) ? op.out.rows * op.out.columns * sum_bytes(op.right.format) : 0;
}

void launch_own(const Launch& launch, const Candidate& candidate) {
  if (const auto* streaming = std::get_if<StreamingKernel>(&candidate)) return launch_streaming(launch, *streaming);
  with_precision(launch.shape.precision, [&](auto known) {
    constexpr Precision kPrecision = multiplied_in(decltype(known)::value);
    if constexpr (has_tiled_kernel(kPrecision)) launch_tiled_in<kPrecision>(launch, std::get<TiledKernel>(candidate));
  });
}

// A product's addresses, with its weights, row scales and bias starting at that row.
ProjectionData data_of(const Bindings& at, const Matmul& op, const ProjectionShape& shape, std::int64_t row = 0) {
  const std::byte* scales = at[op.right] + shape.matrix_bytes();
  return {.weights = at[op.right] + row * shape.row_bytes(),
          .scales = scales + (shape.in_8_bits() ? row * bytes_of(NumberFormat::f32) : 0),
          .bias = shape.bias ? scales + shape.scale_bytes() + shape.bytes(row) : nullptr,
          .in = at[op.left],
          .token_scales = reinterpret_cast<const float*>(at[op.token_scales]),
          .out = at[op.out]};
}

MatrixLayout layout_of(const Region& region) { return {region.rows, region.columns, region.stride, region.transposed}; }

class Lowering {
 public:
  Lowering(const Context& context, const Case& spec, const PassPlan& plan)
      : context_(&context), spec_(&spec), plan_(&plan), stream_(context.stream.get()) {}

  Executable lower(const std::map<std::string, Candidate>& chosen) && {
    for (; index_ < plan_->ops.size(); ++index_) {
      if (const auto* op = plan_->op_at<Matmul>(index_)) {
        const Candidate& candidate = chosen.at(op->name);
        plan_->is_packed(op->right) ? add_projection(*op, candidate)
                                    : add_plain(*op, std::get<LibraryKernel>(candidate));
      } else if (const auto* quantise = plan_->op_at<Quantise>(index_)) {
        add(*quantise);
      } else if (const auto* forward = plan_->op_at<Elementwise>(index_)) {
        add_elementwise(*forward, launch_elementwise);
      } else {
        const auto& [activation, gate, in, value, delta] = std::get<ElementwiseGradient>(plan_->ops[index_]);
        add_elementwise({activation, gate, in, value, delta}, launch_gradients);
      }
    }
    executable_.arithmetic = name_of(arithmetic_);
    return std::move(executable_);
  }

 private:
  // In int8 and fp8, cuBLASLt leaves sums of codes in the workspace, and the next kernel applies the scales and bias.
  struct RawSums {
    Matmul op;
    ProjectionShape shape;
  };

  Position position() const { return {.has_producer = index_ > 0, .has_consumer = index_ + 1 < plan_->ops.size()}; }

  void add(const Quantise& op) {
    const Launch launch{{op.codes.format, op.in.rows, op.codes.columns}, {}, context_->card, position(), stream_};
    executable_.steps.emplace_back([op, launch](const Bindings& at) {
      launch_quantise(launch, {at[op.in], op.in.columns, at[op.codes], reinterpret_cast<float*>(at[op.scales])});
    });
  }

  void add_projection(const Matmul& op, const Candidate& candidate) {
    const ProjectionShape stored = shape_of(*plan_, op, spec_->bias);
    Launch launch{stored, {}, context_->card, position(), stream_};
    const bool unpacks = unpacks_first(stored.precision, candidate);
    const bool is_first_use =
        executable_.packers.emplace(op.right.tensor, packer_for(stored, layout_of(candidate))).second;
    if (unpacks && is_first_use) {
      executable_.need_workspace(kUnpacked, unpacked_bytes(stored));
      executable_.steps.emplace_back([op, launch](const Bindings& at) {
        launch_unpack({launch.shape, data_of(at, op, launch.shape), launch.card, {}, launch.stream},
                      at.workspace(kUnpacked));
      });
    }
    if (unpacks) {
      launch.shape.precision = multiplied_in(stored.precision);
      launch.position.has_producer = false;  // a kernel that starts early reads its weights before it waits
    }
    const auto* library = std::get_if<LibraryKernel>(&candidate);
    const std::int64_t row = library != nullptr ? op.right.first_row : 0;
    const auto data = [=](const Bindings& at) {
      ProjectionData found = data_of(at, op, stored, row);
      if (unpacks) found.weights = at.workspace(kUnpacked) + row * launch.shape.row_bytes();
      return found;
    };
    if (library != nullptr) return add_library_projection(op, stored, *library, data);
    arithmetic_ = std::max(arithmetic_, multiplied_in(stored.precision));
    executable_.steps.emplace_back([=](const Bindings& at) {
      launch_own({launch.shape, data(at), launch.card, launch.position, launch.stream}, candidate);
    });
  }

  void add_library_projection(const Matmul& op, const ProjectionShape& shape, LibraryKernel kernel,
                              const std::function<ProjectionData(const Bindings&)>& data) {
    const bool is_raw = shape.in_8_bits();
    const std::int64_t bias_offset = shape.matrix_bytes() + shape.scale_bytes() + shape.bytes(op.right.first_row);
    const auto product = make_product(op, multiplied_in(shape.precision), kernel,
                                      shape.bias && !is_raw ? std::optional(bias_offset) : std::nullopt);
    executable_.steps.emplace_back([=, stream = stream_](const Bindings& at) {
      const ProjectionData found = data(at);
      product->enqueue(found.in, found.weights, is_raw ? nullptr : found.bias,
                       is_raw ? at.workspace(kRawSums) : found.out, at.workspace(kLibraryScratch), stream);
    });
    if (!is_raw) return;
    executable_.need_workspace(kRawSums, raw_sum_bytes(op));
    raw_sums_ = {op, shape};
    const auto* next = plan_->op_at<Elementwise>(index_ + 1);
    if (next == nullptr) return add_elementwise({op.activation, op.activation, op.out, {}, op.out}, launch_elementwise);
    if (next->out.tensor != op.out.tensor) executable_.bypassed.insert(op.out.tensor);
  }

  void add_plain(const Matmul& op, LibraryKernel kernel) {
    const auto product = make_product(op, spec_->precision, kernel, op.bias ? std::optional(0) : std::nullopt);
    executable_.steps.emplace_back([=, stream = stream_](const Bindings& at) {
      product->enqueue(at[op.left], at[op.right], at[op.bias], at[op.out], at.workspace(kLibraryScratch), stream);
    });
  }

  // cuBLASLt picks its kernel by the alignment of the bias. Ours has no address yet, so it is shown one with the same
  // offset from a multiple of kAlignment.
  std::shared_ptr<LibraryProduct> make_product(const Matmul& op, Precision precision, LibraryKernel kernel,
                                               std::optional<std::int64_t> bias_offset) {
    const ProductShape shape{precision,         layout_of(op.left), layout_of(op.right),
                             layout_of(op.out), op.activation,      op.accumulates};
    const auto product =
        std::make_shared<LibraryProduct>(context_->library.get(), shape, kernel.suggestion,
                                         bias_offset ? context_->example.data() + *bias_offset % kAlignment : nullptr);
    executable_.need_workspace(kLibraryScratch, product->workspace_bytes());
    // Allowed tf32, the library may still prefer a true f32 kernel.
    if (bits_of(precision) == 32) precision = product->uses_tf32() ? Precision::tf32 : Precision::f32;
    arithmetic_ = std::max(arithmetic_, precision);
    return product;
  }

  // Our kernels count elements in 32 bits, so a training batch past that goes in slices.
  void add_elementwise(const Elementwise& op, void (*launch)(const ElementwiseLaunch&, cudaStream_t)) {
    const std::optional<RawSums> raw = std::exchange(raw_sums_, std::nullopt);
    const Precision precision = raw ? raw->shape.precision : spec_->precision;
    executable_.steps.emplace_back([=, stream = stream_](const Bindings& at) {
      const std::int64_t at_once = std::max<std::int64_t>(kMostElements / op.in.columns, 1);
      for (std::int64_t token = 0; token < op.in.rows; token += at_once) {
        const auto values = [&](const Region& region) {
          if (!region) return Values{};
          if (!raw || region.tensor != raw->op.out.tensor) return Values{at[region] + token * region.stride_bytes()};
          const ProjectionData data = data_of(at, raw->op, raw->shape, raw->op.right.first_row + region.first_column);
          return Values{at.workspace(kRawSums) + region.first_column * sum_bytes(precision),
                        reinterpret_cast<const float*>(data.scales), data.bias};
        };
        launch(
            {precision, op.activation, op.gate, std::min(at_once, op.in.rows - token), op.in.columns, op.in.stride,
             values(op.in), values(op.value), raw ? reinterpret_cast<const float*>(at[raw->op.token_scales]) : nullptr,
             at[op.out] + token * op.out.stride_bytes()},
            stream);
      }
    });
  }

  const Context* context_;
  const Case* spec_;
  const PassPlan* plan_;
  cudaStream_t stream_;
  std::size_t index_ = 0;  // of the operation in hand
  Executable executable_;
  Precision arithmetic_ = Precision::f32;  // tf32, if any product took it
  std::optional<RawSums> raw_sums_;
};

}  // namespace

Executable lower(const Context& context, const Case& spec, const PassPlan& plan,
                 const std::map<std::string, Candidate>& chosen) {
  return Lowering(context, spec, plan).lower(chosen);
}

std::int64_t most_workspace_for(const PassPlan& plan) {
  std::int64_t most = 0;
  for (const Matmul& op : plan.matmuls()) {
    if (plan.is_packed(op.right)) most = std::max(most, unpacked_bytes(shape_of(plan, op, false)) + raw_sum_bytes(op));
  }
  return kMaxWorkspaceBytes + most;
}

}  // namespace ffnbench::cuda

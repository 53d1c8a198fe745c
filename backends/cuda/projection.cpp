#include "cuda/projection.h"

namespace ffnbench::cuda {
namespace {

void launch_tiled(const Launch& launch, TiledKernel kernel) {
  with_precision(launch.shape.precision, [&](auto known) {
    constexpr Precision kPrecision = multiplied_in(decltype(known)::value);
    if constexpr (has_tiled_kernel(kPrecision)) launch_tiled_in<kPrecision>(launch, kernel);
  });
}

// One of our kernels, which does it all in one launch.
class OwnProjection : public Projection {
 public:
  OwnProjection(const Card& card, const ProjectionShape& shape, const Candidate& candidate, Position position)
      : card_(card), shape_(shape), candidate_(candidate), position_(position) {}

  void enqueue(const ProjectionData& data, cudaStream_t stream) const override {
    const Launch launch{shape_, data, card_, position_, stream};
    if (const auto* streaming = std::get_if<StreamingKernel>(&candidate_)) {
      launch_streaming(launch, *streaming);
    } else {
      launch_tiled(launch, std::get<TiledKernel>(candidate_));
    }
  }

  Precision arithmetic() const override { return multiplied_in(shape_.precision); }

 private:
  Card card_;
  ProjectionShape shape_;
  Candidate candidate_;
  Position position_;
};

// cuBLASLt, followed by element-wise kernels for what its epilogue does not do.
class LibraryProjection : public Projection {
 public:
  LibraryProjection(cublasLtHandle_t library, const ProjectionShape& shape, LibraryKernel kernel,
                    const std::byte* example_bias)
      : shape_(shape),
        fused_(kernel.fused),
        in_epilogue_(kernel.fused && !shape.gated && library_can_apply(shape.activation, shape.precision)),
        product_(library,
                 forward_product(shape.precision, shape.tokens, shape.inputs, product_outputs(),
                                 in_epilogue_ ? shape.activation : Activation::identity),
                 kernel.suggestion, shape.in_8_bits() ? nullptr : least_aligned(example_bias)) {
    workspace = DeviceBuffer(product_.workspace_bytes());
    const std::int64_t values = shape.tokens * product_outputs();
    if (shape.in_8_bits()) sums = DeviceBuffer(values * sum_bytes(shape.precision));
    if (shape.gated && !(fused_ && shape.in_8_bits())) pre_activations = DeviceBuffer(shape.bytes(values));
  }

  void enqueue(const ProjectionData& data, cudaStream_t stream) const override {
    const bool has_sums = shape_.in_8_bits();
    const auto bias = [&](std::int64_t row) { return data.bias != nullptr ? data.bias + shape_.bytes(row) : nullptr; };
    // The rows from `row` on, in `out` or else as sums.
    const auto product = [&](std::int64_t row, std::byte* out) {
      product_.enqueue(data.in, data.weights + row * shape_.row_bytes(), has_sums ? nullptr : bias(row),
                       has_sums ? sums.data() : out, workspace, stream);
      return has_sums ? Values{sums.data(), reinterpret_cast<const float*>(data.scales) + row, bias(row)} : Values{out};
    };
    const auto elementwise = [&](Activation activation, const Values& in, const Values& multiplier, std::byte* out) {
      if (activation == Activation::identity && multiplier.data == nullptr && in.data == out) return;
      launch_elementwise({shape_.precision, activation, shape_.activation, shape_.tokens, shape_.outputs,
                          product_outputs(), in, multiplier, data.token_scales, out},
                         stream);
    };
    std::byte* gate = pre_activations.data();
    if (!shape_.gated) {
      elementwise(in_epilogue_ ? Activation::identity : shape_.activation, product(0, data.out), {}, data.out);
    } else if (fused_) {
      const Values both = product(0, gate);  // each token's row is [gate | up]
      const Values up = has_sums ? Values{both.data + shape_.outputs * sum_bytes(shape_.precision),
                                          both.row_scales + shape_.outputs, bias(shape_.outputs)}
                                 : Values{both.data + shape_.bytes(shape_.outputs)};
      elementwise(shape_.activation, both, up, data.out);
    } else {
      elementwise(shape_.activation, product(0, gate), {}, gate);
      elementwise(Activation::identity, {gate}, product(shape_.outputs, data.out), data.out);
    }
  }

  // Allowed tf32, the library may still prefer a true f32 kernel.
  Precision arithmetic() const override {
    if (shape_.format() != NumberFormat::f32) return shape_.precision;
    return product_.uses_tf32() ? Precision::tf32 : Precision::f32;
  }

 private:
  // The library takes the alignment of every bias from the one that it is shown.
  const std::byte* least_aligned(const std::byte* bias) const {
    return bias != nullptr && shape_.gated && !fused_ ? bias + shape_.bytes(shape_.outputs) : bias;
  }

  std::int64_t product_outputs() const { return fused_ ? shape_.weight_rows() : shape_.outputs; }

  ProjectionShape shape_;
  bool fused_;
  bool in_epilogue_;
  LibraryProduct product_;
};

}  // namespace

std::unique_ptr<Projection> make_projection(const Context& context, const ProjectionShape& shape,
                                            const Candidate& candidate, Position position,
                                            const std::byte* example_bias) {
  if (const auto* library = std::get_if<LibraryKernel>(&candidate)) {
    return std::make_unique<LibraryProjection>(context.library.get(), shape, *library, example_bias);
  }
  return std::make_unique<OwnProjection>(context.card, shape, candidate, position);
}

}  // namespace ffnbench::cuda

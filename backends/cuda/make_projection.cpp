#include "cuda/make_projection.h"

#include "cuda/kernels/kernels.h"

namespace ffnbench::cuda {
namespace {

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
      (shape_.precision == Precision::f16 ? launch_tiled_f16 : launch_tiled_bf16)(launch,
                                                                                  std::get<TiledKernel>(candidate_));
    }
  }

  Precision arithmetic() const override { return shape_.precision; }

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
        product_(library, product_shape(), kernel.suggestion, least_aligned(example_bias)) {
    workspace = DeviceBuffer(product_.workspace_bytes());
    if (shape.gated) pre_activations = DeviceBuffer(shape.bytes(shape.tokens * product_shape().outputs));
  }

  void enqueue(const ProjectionData& data, cudaStream_t stream) const override {
    const auto product = [&](std::int64_t first_row, std::byte* out) {
      const std::byte* bias = data.bias != nullptr ? data.bias + shape_.bytes(first_row) : nullptr;
      product_.enqueue({data.weights + shape_.bytes(first_row * shape_.inputs), bias, data.in, out}, workspace, stream);
    };
    const auto elementwise = [&](Activation activation, const std::byte* in, const std::byte* multiplier,
                                 std::byte* out) {
      if (activation == Activation::identity && multiplier == nullptr) return;
      launch_elementwise(
          {shape_.format(), activation, shape_.tokens, shape_.outputs, product_shape().outputs, in, multiplier, out},
          stream);
    };
    std::byte* gate = pre_activations.data();
    if (!shape_.gated) {
      product(0, data.out);
      if (!in_epilogue_) elementwise(shape_.activation, data.out, nullptr, data.out);
    } else if (fused_) {
      product(0, gate);  // each token's row is [gate | up]
      elementwise(shape_.activation, gate, gate + shape_.bytes(shape_.outputs), data.out);
    } else {
      product(0, gate);
      elementwise(shape_.activation, gate, nullptr, gate);
      product(shape_.outputs, data.out);
      elementwise(Activation::identity, gate, data.out, data.out);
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

  ProjectionShape product_shape() const {
    ProjectionShape product = shape_;
    product.gated = false;
    product.outputs = fused_ ? shape_.weight_rows() : shape_.outputs;
    product.activation = in_epilogue_ ? shape_.activation : Activation::identity;
    return product;
  }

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

#include "cuda/kernels/library_product.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>

#include "backend/backend.h"
#include "cuda/kernels/kernels.h"

namespace ffnbench::cuda {
namespace {

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) throw Unsupported("cuBLASLt has no kernel for a product of this shape");
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw std::bad_alloc();
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("cuBLASLt: {}", cublas().cublasLtGetStatusString(status)));
}

cudaDataType operand_type(Precision precision) {
  switch (precision) {
    case Precision::f16: return CUDA_R_16F;
    case Precision::bf16: return CUDA_R_16BF;
    case Precision::int8: return CUDA_R_8I;
    case Precision::fp8: return CUDA_R_8F_E4M3;
    default: return CUDA_R_32F;
  }
}

cudaDataType result_type(Precision precision) {
  if (precision == Precision::int8) return CUDA_R_32I;
  return operand_type(precision == Precision::fp8 ? Precision::f16 : precision);
}

cublasComputeType_t compute_type(Precision precision) {
  if (precision == Precision::int8) return CUBLAS_COMPUTE_32I;
  return precision == Precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

cublasLtEpilogue_t epilogue_of(Activation activation, bool has_bias) {
  switch (activation) {
    case Activation::relu: return has_bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
    case Activation::gelu_tanh: return has_bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
    default: return has_bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
  }
}

template <typename Value>
void set(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t attribute, Value value) {
  check(cublas().cublasLtMatmulDescSetAttribute(operation, attribute, static_cast<const void*>(&value), sizeof(Value)));
}

template <typename Value>
void set(cublasLtMatmulPreference_t preference, cublasLtMatmulPreferenceAttributes_t attribute, Value value) {
  check(cublas().cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof(Value)));
}

}  // namespace

LibraryHandle open_library() {
  cublasLtHandle_t handle = nullptr;
  return LibraryHandle(cublas().cublasLtCreate(&handle) == CUBLAS_STATUS_SUCCESS ? handle : nullptr);
}

bool library_can_apply(Activation activation, Precision precision) {
  if (has_row_scales(traits_of(precision).weights)) return false;  // the scales have to come first
  // Its GELU is the tanh form. Nothing promises that the tanh is as exact as true f32 needs.
  return activation == Activation::identity || activation == Activation::relu ||
         (activation == Activation::gelu_tanh && precision != Precision::f32);
}

ProductShape forward_product(Precision precision, std::int64_t tokens, std::int64_t inputs, std::int64_t outputs) {
  return {precision, {tokens, inputs, inputs}, {outputs, inputs, inputs, true}, {tokens, outputs, outputs}};
}

// cuBLASLt is column-major, where this is outᵀ = rightᵀ · leftᵀ. A forward product is then "TN", which is its fastest.
LibraryProduct::LibraryProduct(cublasLtHandle_t library, const ProductShape& shape, int suggestion,
                               const std::byte* example_bias)
    : library_(library), precision_(shape.precision), accumulates_(shape.accumulates) {
  if (library == nullptr) throw KernelFailure("cuBLASLt failed to start on this card");
  cublasLtMatmulDesc_t operation = nullptr;
  check(cublas().cublasLtMatmulDescCreate(&operation, compute_type(precision_),
                                          precision_ == Precision::int8 ? CUDA_R_32I : CUDA_R_32F));
  operation_.reset(operation);
  set<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA, shape.right.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  set<std::int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB, shape.left.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  set<std::uint32_t>(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue_of(shape.activation, example_bias != nullptr));
  if (example_bias != nullptr) set(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, example_bias);

  const auto describe = [](cudaDataType type, const MatrixLayout& matrix) {
    cublasLtMatrixLayout_t layout = nullptr;
    check(cublas().cublasLtMatrixLayoutCreate(&layout, type, matrix.columns, matrix.rows, matrix.stride));
    return Layout(layout);
  };
  left_ = describe(operand_type(precision_), shape.left);
  right_ = describe(operand_type(precision_), shape.right);
  out_ = describe(result_type(precision_), shape.out);

  cublasLtMatmulPreference_t preference = nullptr;
  check(cublas().cublasLtMatmulPreferenceCreate(&preference));
  const CublasOwned<cublasLtMatmulPreference_t, &Cublas::cublasLtMatmulPreferenceDestroy> owner(preference);
  set<std::uint64_t>(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMaxWorkspaceBytes);
  // Otherwise it may add the partial sums of a split product in 16 bits.
  set<std::uint32_t>(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);

  std::array<cublasLtMatmulHeuristicResult_t, kLibrarySuggestions> suggestions{};
  int count = 0;
  check(cublas().cublasLtMatmulAlgoGetHeuristic(library, operation, right_.get(), left_.get(), out_.get(), out_.get(),
                                                preference, kLibrarySuggestions, suggestions.data(), &count));
  if (count == 0) check(CUBLAS_STATUS_NOT_SUPPORTED);
  choice_ = suggestions.at(std::min(suggestion, count - 1));
}

void LibraryProduct::enqueue(const std::byte* left, const std::byte* right, const std::byte* bias, std::byte* out,
                             std::byte* workspace, cudaStream_t stream) const {
  constexpr std::int32_t kWholeOne = 1;
  const float beta = accumulates_ ? 1 : 0;  // zero is the same as an integer
  const float factor = precision_ == Precision::fp8 ? kFp8SumFactor : 1;
  const void* alpha = precision_ == Precision::int8 ? static_cast<const void*>(&kWholeOne) : &factor;
  if (bias != nullptr) set(operation_.get(), CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  const cublasStatus_t status =
      cublas().cublasLtMatmul(library_, operation_.get(), alpha, right, right_.get(), left, left_.get(), &beta, out,
                              out_.get(), out, out_.get(), &choice_.algo, workspace, choice_.workspaceSize, stream);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED)
    throw KernelFailure("cuBLASLt refuses to run the kernel that it suggested");
  check(status);
}

bool LibraryProduct::uses_tf32() const {
  std::uint64_t flags = 0;
  std::size_t written = 0;
  check(cublas().cublasLtMatmulAlgoCapGetAttribute(&choice_.algo, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, &flags,
                                                   sizeof(flags), &written));
  return (flags & CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32) != 0;
}

}  // namespace ffnbench::cuda

#pragma once

#include <cstdint>

#include "cuda/device/cublas.h"
#include "cuda/device/runtime.h"
#include "formats/formats.h"
#include "spec/block_type.h"
#include "support/integers.h"

namespace ffnbench::cuda {

using LibraryHandle = CublasOwned<cublasLtHandle_t, &Cublas::cublasLtDestroy>;

LibraryHandle open_library();

inline constexpr std::int64_t kMaxWorkspaceBytes = 32 * kMiB;

// Whether cuBLASLt has an epilogue for exactly this function.
bool library_can_apply(Activation activation, Precision precision);

// Row-major, in elements.
struct MatrixLayout {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t stride;
  bool transposed = false;  // the product reads it as [columns, rows]
};

// out = act(left · right + bias), or with `accumulates`, out += left · right. In int8 and fp8 there is no bias or
// activation, `right` is transposed, and `out` is the sums of the codes (see sum_bytes).
struct ProductShape {
  Precision precision;
  MatrixLayout left;
  MatrixLayout right;
  MatrixLayout out;
  Activation activation = Activation::identity;
  bool accumulates = false;
};

// in[tokens, inputs] · weights[outputs, inputs]ᵀ, all dense.
ProductShape forward_product(Precision precision, std::int64_t tokens, std::int64_t inputs, std::int64_t outputs);

// One cuBLASLt call.
class LibraryProduct {
 public:
  // Takes the library's suggestion of that rank, or its last if it has fewer. Throws Unsupported if it has none.
  // `example_bias` is a bias that `enqueue` could be given, or null for none.
  LibraryProduct(cublasLtHandle_t library, const ProductShape& shape, int suggestion, const std::byte* example_bias);

  // `workspace` has workspace_bytes(). Throws KernelFailure if the library goes back on its suggestion.
  void enqueue(const std::byte* left, const std::byte* right, const std::byte* bias, std::byte* out,
               std::byte* workspace, cudaStream_t stream) const;

  std::int64_t workspace_bytes() const { return static_cast<std::int64_t>(choice_.workspaceSize); }
  bool uses_tf32() const;

 private:
  using Layout = CublasOwned<cublasLtMatrixLayout_t, &Cublas::cublasLtMatrixLayoutDestroy>;

  cublasLtHandle_t library_;
  Precision precision_;
  bool accumulates_;
  CublasOwned<cublasLtMatmulDesc_t, &Cublas::cublasLtMatmulDescDestroy> operation_;
  Layout left_;
  Layout right_;
  Layout out_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

}  // namespace ffnbench::cuda

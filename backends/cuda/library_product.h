#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <string>

#include "cuda/projection.h"
#include "cuda/runtime.h"
#include "support/integers.h"

namespace ffnbench::cuda {

using LibraryHandle = Owned<cublasLtHandle_t, cublasLtDestroy>;

LibraryHandle open_library();
std::string library_version();

inline constexpr std::int64_t kMaxWorkspaceBytes = 32 * kMiB;

// Whether cuBLASLt has an epilogue for exactly this function.
bool library_can_apply(Activation activation, Precision precision);

// out[tokens, outputs] = act(in · weightsᵀ + bias) in one cuBLASLt call. `shape` is not gated, and has no runs. In
// int8 and fp8 it has no bias or activation either, and `out` is the sums of the codes (see sum_bytes).
class LibraryProduct {
 public:
  // Takes the library's suggestion of that rank, or its last if it has fewer. Throws Unsupported if it has none.
  // `example_bias` is a bias that `enqueue` could be given.
  LibraryProduct(cublasLtHandle_t library, const ProjectionShape& shape, int suggestion, const std::byte* example_bias);

  void enqueue(const ProjectionData& data, const DeviceBuffer& workspace, cudaStream_t stream) const;

  std::int64_t workspace_bytes() const { return static_cast<std::int64_t>(choice_.workspaceSize); }
  bool uses_tf32() const;

 private:
  using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

  cublasLtHandle_t library_;
  Precision precision_;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  Layout weights_;
  Layout in_;
  Layout out_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

}  // namespace ffnbench::cuda

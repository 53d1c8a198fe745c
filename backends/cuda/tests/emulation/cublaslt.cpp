// cuBLASLt. The rules are those of cublasLt.h, and of "cublasLtMatmul()" and "Tensor Core Usage" in the cuBLAS manual.
// Where they leave the library a choice, it takes the one that is hardest on its caller.

#include <cublasLt.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cuda/tests/emulation/libraries.h"
#include "cuda/tests/emulation/memory.h"
#include "cuda/tests/emulation/product.h"
#include "cuda/tests/emulation/streams.h"
#include "operands/matrix.h"

using namespace ffnbench;
using namespace ffnbench::emulation;

struct cublasLtContext {  // NOLINT(readability-identifier-naming): the type behind NVIDIA's handle
  int device;
};

namespace {

struct Layout {
  cudaDataType type;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t stride;  // between columns

  std::int64_t element_bytes() const {
    return type == CUDA_R_32F || type == CUDA_R_32I ? 4 : type == CUDA_R_16F || type == CUDA_R_16BF ? 2 : 1;
  }
  std::size_t span_bytes() const { return ((columns - 1) * stride + rows) * element_bytes(); }
  bool operator==(const Layout&) const = default;
};

struct Description {
  cublasComputeType_t compute;
  cudaDataType scale;
  std::int32_t operation_a = CUBLAS_OP_N;
  std::int32_t operation_b = CUBLAS_OP_N;
  std::uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const std::byte* bias = nullptr;
};

struct Preference {
  std::uint64_t workspace_bytes = 0;
  std::uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::array<std::uint32_t, 4> alignments = {256, 256, 256, 256};  // that A, B, C and D are promised to have
};

// What a suggestion holds its caller to.
struct Algorithm {
  std::array<std::uint32_t, 4> alignments;
  std::uint32_t bias_alignment;
  std::uint64_t workspace_bytes;
  bool uses_tf32;
  bool starts_early;
};
static_assert(sizeof(Algorithm) <= sizeof(cublasLtMatmulAlgo_t));

template <typename Ours>
Ours& behind(auto* handle) {
  return *reinterpret_cast<Ours*>(handle);
}

cublasStatus_t refuse(cublasStatus_t status, const std::string& why) {
  emulation::refuse(cudaErrorUnknown, "cuBLASLt: " + why);
  return status;
}

template <typename Value>
cublasStatus_t take(Value& into, const void* given, std::size_t bytes) {
  if (bytes != sizeof(Value)) return refuse(CUBLAS_STATUS_INVALID_VALUE, "an attribute has the wrong size");
  std::memcpy(static_cast<void*>(&into), given, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

struct Problem {
  Description description;
  Layout a, b, c, d;

  bool has_bias() const { return (description.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0; }
  bool is_tn() const { return description.operation_a == CUBLAS_OP_T && description.operation_b == CUBLAS_OP_N; }
  std::int64_t depth() const { return description.operation_a == CUBLAS_OP_N ? a.columns : a.rows; }

  cublasStatus_t check() const {
    const auto [m, k] =
        description.operation_a == CUBLAS_OP_N ? std::pair(a.rows, a.columns) : std::pair(a.columns, a.rows);
    const auto [k_of_b, n] =
        description.operation_b == CUBLAS_OP_N ? std::pair(b.rows, b.columns) : std::pair(b.columns, b.rows);
    if (k != k_of_b || d.rows != m || d.columns != n || c != d)
      return refuse(CUBLAS_STATUS_INVALID_VALUE, "the sizes do not agree");
    for (const Layout& matrix : {a, b, d}) {
      if (matrix.stride < matrix.rows) return refuse(CUBLAS_STATUS_INVALID_VALUE, "a leading dimension is too small");
    }
    const char* lack = a.type != b.type ? "A and B differ in type" : what_is_unsupported();
    return lack == nullptr ? CUBLAS_STATUS_SUCCESS : refuse(CUBLAS_STATUS_NOT_SUPPORTED, lack);
  }

  const char* what_is_unsupported() const {
    const auto [compute, scale] = std::pair(description.compute, description.scale);
    const int capability = model().capability;
    if (a.type == CUDA_R_8I) {
      if (compute != CUBLAS_COMPUTE_32I || scale != CUDA_R_32I || d.type != CUDA_R_32I) return "these types with int8";
      if (description.epilogue != CUBLASLT_EPILOGUE_DEFAULT) return "int8 has no epilogue";
      return is_tn() && (a.stride | b.stride | d.stride | d.rows | depth()) % 4 == 0
                 ? nullptr
                 : "int8 needs TN, and sizes in fours";
    }
    if (scale != CUDA_R_32F) return "this type of scale";
    if (a.type == CUDA_R_8F_E4M3) {
      if (capability < 89 || compute != CUBLAS_COMPUTE_32F || d.element_bytes() == 1 || d.type == CUDA_R_32I)
        return "these types with fp8, or this card";
      const bool is_in_vectors = std::ranges::all_of(std::array{a, b, d}, [](const Layout& matrix) {
        return (matrix.rows | matrix.stride) * matrix.element_bytes() % 16 == 0;
      });
      return is_tn() && is_in_vectors ? nullptr : "fp8 needs TN, and sizes in 16 bytes";
    }
    if (a.type == CUDA_R_16BF && capability < 80) return "bf16 on this card";
    const bool may_use_tf32 = compute == CUBLAS_COMPUTE_32F_FAST_TF32 && a.type == CUDA_R_32F;
    return (compute == CUBLAS_COMPUTE_32F || may_use_tf32) && (d.type == a.type || d.type == CUDA_R_32F)
               ? nullptr
               : "these types";
  }

  Operand operand(const Algorithm& algorithm) const {
    switch (a.type) {
      case CUDA_R_16F: return Operand::f16;
      case CUDA_R_16BF: return Operand::bf16;
      case CUDA_R_8I: return Operand::s8;
      case CUDA_R_8F_E4M3: return Operand::e4m3;
      default: return algorithm.uses_tf32 ? Operand::tf32 : Operand::f32;
    }
  }

  // Column by column, from dot products that are [n][m].
  void store(const std::vector<double>& products, double alpha, double beta, const std::byte* from,
             std::byte* to) const {
    const NumberFormat format = d.type == CUDA_R_16F    ? NumberFormat::f16
                                : d.type == CUDA_R_16BF ? NumberFormat::bf16
                                                        : NumberFormat::f32;
    std::vector<float> bias(d.rows);
    std::vector<float> values(d.rows);
    if (has_bias()) load_values(format, description.bias, bias);
    for (std::int64_t column = 0; column < d.columns; ++column) {
      const std::int64_t offset = column * d.stride * d.element_bytes();
      const double* sums = &products[column * d.rows];
      if (d.type == CUDA_R_32I) {
        for (std::int64_t row = 0; row < d.rows; ++row) {
          const double before = beta != 0 ? beta * reinterpret_cast<const std::int32_t*>(from + offset)[row] : 0;
          reinterpret_cast<std::int32_t*>(to + offset)[row] = static_cast<std::int32_t>(alpha * sums[row] + before);
        }
        continue;
      }
      if (beta != 0) load_values(format, from + offset, values);
      for (std::int64_t row = 0; row < d.rows; ++row) {
        double z = alpha * sums[row] + (beta != 0 ? beta * values[row] : 0) + bias[row];
        if ((description.epilogue & CUBLASLT_EPILOGUE_RELU) != 0) z = std::fmax(z, 0);
        if ((description.epilogue & CUBLASLT_EPILOGUE_GELU) != 0)
          z *= 0.5 * (1 + std::tanh(std::sqrt(2 / M_PI) * (z + 0.044715 * z * z * z)));
        values[row] = static_cast<float>(z);
      }
      store_values(format, values, to + offset);
    }
  }
};

Problem problem_of(cublasLtMatmulDesc_t description, auto... layouts) {
  return {behind<Description>(description), behind<Layout>(layouts)...};
}

template <typename Ours, typename Handle>
cublasStatus_t create(Handle* handle, const Ours& value) {
  *handle = reinterpret_cast<Handle>(new Ours(value));
  return CUBLAS_STATUS_SUCCESS;
}

template <typename Ours>
cublasStatus_t destroy(auto* handle) {
  delete &behind<Ours>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's are not in our style
std::size_t cublasLtGetVersion() { return 10000 * loaded_cublas_version() + 100 * machine().cublas_minor; }

const char* cublasLtGetStatusString(cublasStatus_t /*status*/) { return "refused by the emulation"; }

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  if (machine().driver / 1000 < loaded_cublas_version())
    return refuse(CUBLAS_STATUS_NOT_INITIALIZED, "the driver is too old");
  return create(handle, cublasLtContext{machine().current});
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy<cublasLtContext>(handle); }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  return create(handle, Description{compute, scale});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) { return destroy<Description>(handle); }

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, std::size_t bytes) {
  auto& description = behind<Description>(handle);
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_TRANSA: return take(description.operation_a, value, bytes);
    case CUBLASLT_MATMUL_DESC_TRANSB: return take(description.operation_b, value, bytes);
    case CUBLASLT_MATMUL_DESC_EPILOGUE: return take(description.epilogue, value, bytes);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER: return take(description.bias, value, bytes);
    default: return refuse(CUBLAS_STATUS_INVALID_VALUE, "an attribute that is not emulated");
  }
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type, std::uint64_t rows,
                                          std::uint64_t columns, std::int64_t stride) {
  return create(handle, Layout{type, static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns), stride});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) { return destroy<Layout>(handle); }

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) {
  return create(handle, Preference());
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return destroy<Preference>(handle);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute, const void* value,
                                                    std::size_t bytes) {
  auto& preference = behind<Preference>(handle);
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: return take(preference.workspace_bytes, value, bytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: return take(preference.reductions, value, bytes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES: return take(preference.alignments[0], value, bytes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES: return take(preference.alignments[1], value, bytes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES: return take(preference.alignments[2], value, bytes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES: return take(preference.alignments[3], value, bytes);
    default: return refuse(CUBLAS_STATUS_INVALID_VALUE, "a preference that is not emulated");
  }
}

// Three suggestions, which is fewer than a caller may ask for. The second needs a workspace, the third keeps to true
// f32 where tf32 is allowed, and from Hopper on the first asks to start early.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t /*library*/, cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preferred, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* count) {
  *count = 0;
  const Problem problem = problem_of(description, a, b, c, d);
  if (const cublasStatus_t status = problem.check()) return status;
  const auto& preference = behind<Preference>(preferred);
  std::uint32_t bias_alignment = 256;
  while (!is_aligned(problem.description.bias, bias_alignment)) bias_alignment /= 2;
  for (; *count < std::min(wanted, 3); ++*count) {
    const Algorithm algorithm{
        preference.alignments, bias_alignment,
        *count == 1 ? std::min<std::uint64_t>(preference.workspace_bytes, 4096) : 0,
        problem.description.compute == CUBLAS_COMPUTE_32F_FAST_TF32 && model().capability >= 80 && *count != 2,
        model().capability >= 90 && machine().driver >= 12030 && *count == 0};
    results[*count] = {};
    results[*count].workspaceSize = algorithm.workspace_bytes;
    std::memcpy(&results[*count].algo, &algorithm, sizeof(algorithm));
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute, void* value,
                                                 std::size_t bytes, std::size_t* written) {
  const std::uint64_t flags =
      behind<const Algorithm>(algorithm).uses_tf32 ? CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32 : 0;
  if (attribute != CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS || bytes != sizeof(flags)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(value, &flags, *written = bytes);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t library, cublasLtMatmulDesc_t description, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                              cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* chosen, void* workspace, std::size_t workspace_bytes,
                              cudaStream_t stream) {
  const Problem problem = problem_of(description, a_layout, b_layout, c_layout, d_layout);
  const Algorithm algorithm = behind<const Algorithm>(chosen);
  if (library == nullptr || library->device != machine().current)
    return refuse(CUBLAS_STATUS_NOT_INITIALIZED, "no handle for this card");
  if (const cublasStatus_t status = problem.check()) return status;
  const std::array<const void*, 4> matrices = {a, b, c, d};
  const std::array layouts = {problem.a, problem.b, problem.c, problem.d};
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const std::string name(1, static_cast<char>('A' + i));
    const std::size_t least = problem.a.type == CUDA_R_8F_E4M3 ? 16
                              : problem.a.type == CUDA_R_8I    ? 4
                                                               : layouts[i].element_bytes();
    if (!is_aligned(matrices[i], std::max<std::size_t>(least, algorithm.alignments[i]))) {
      return refuse(CUBLAS_STATUS_NOT_SUPPORTED, name + " is misaligned for what the heuristic was promised");
    }
    if (!is_on_device(matrices[i], layouts[i].span_bytes()))
      return refuse(CUBLAS_STATUS_EXECUTION_FAILED, name + " is out of bounds");
  }
  const std::byte* bias = problem.description.bias;
  if (problem.has_bias() && (!is_on_device(bias, problem.d.rows * problem.d.element_bytes()) ||
                             !is_aligned(bias, algorithm.bias_alignment))) {
    return refuse(CUBLAS_STATUS_INVALID_VALUE,
                  "the bias is out of bounds, or misaligned beside the one that the heuristic saw");
  }
  if (workspace_bytes < algorithm.workspace_bytes || !is_aligned(workspace, 256) ||
      (workspace_bytes > 0 && !is_on_device(workspace, workspace_bytes))) {
    return refuse(CUBLAS_STATUS_INVALID_VALUE, "the workspace is too small or misaligned");
  }
  const auto scalar = [&](const void* value) -> double {
    return problem.description.scale == CUDA_R_32I ? double(*static_cast<const std::int32_t*>(value))
                                                   : *static_cast<const float*>(value);
  };
  const auto run = [=, alpha = scalar(alpha), beta = scalar(beta)] {
    if (machine().sabotage == Sabotage::library_faults)
      machine().fault = emulation::refuse(cudaErrorIllegalAddress, "cuBLASLt faults");
    if (algorithm.workspace_bytes > 0) std::memset(workspace, 0x55, algorithm.workspace_bytes);
    const Vectors columns{b, problem.d.columns, problem.b.stride, problem.description.operation_b == CUBLAS_OP_N};
    const Vectors rows{a, problem.d.rows, problem.a.stride, problem.description.operation_a != CUBLAS_OP_N};
    problem.store(dot_products(problem.operand(algorithm), problem.depth(), columns, rows), alpha, beta,
                  static_cast<const std::byte*>(c), static_cast<std::byte*>(d));
  };
  const cudaError_t error = enqueue(stream, {.run = run, .is_launch = true, .may_start_early = algorithm.starts_early});
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

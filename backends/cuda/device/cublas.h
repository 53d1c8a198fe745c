#pragma once

#include <cublasLt.h>

#include <memory>
#include <string>
#include <type_traits>

// cuBLASLt, loaded at run time. It is far too large to ship, and a machine may have version 12, version 13 or neither.
// The two agree on every function, constant and structure that we use.
namespace ffnbench::cuda {

#define FFNBENCH_EACH_CUBLAS_FUNCTION(DO)  \
  DO(cublasLtCreate)                       \
  DO(cublasLtDestroy)                      \
  DO(cublasLtGetStatusString)              \
  DO(cublasLtGetVersion)                   \
  DO(cublasLtMatmul)                       \
  DO(cublasLtMatmulAlgoCapGetAttribute)    \
  DO(cublasLtMatmulAlgoGetHeuristic)       \
  DO(cublasLtMatmulDescCreate)             \
  DO(cublasLtMatmulDescDestroy)            \
  DO(cublasLtMatmulDescSetAttribute)       \
  DO(cublasLtMatmulPreferenceCreate)       \
  DO(cublasLtMatmulPreferenceDestroy)      \
  DO(cublasLtMatmulPreferenceSetAttribute) \
  DO(cublasLtMatrixLayoutCreate)           \
  DO(cublasLtMatrixLayoutDestroy)

struct Cublas {
#define FFNBENCH_POINTER_TO(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses): a name
  FFNBENCH_EACH_CUBLAS_FUNCTION(FFNBENCH_POINTER_TO)
#undef FFNBENCH_POINTER_TO

  std::string version() const;
};

// Loads the newest version that this driver can run (12030 for one made for CUDA 12.3), and that has kernels for a card
// of this compute capability. False if there is none.
bool load_cublas(int driver, int capability = 0);

// Once that has succeeded.
const Cublas& cublas();

// What to tell a user who has none.
std::string how_to_get_cublas(int driver, int capability = 0);

template <auto kDestroy>
struct CublasDestroyer {
  void operator()(auto* handle) const { (cublas().*kDestroy)(handle); }
};

template <typename Handle, auto kDestroy>
using CublasOwned = std::unique_ptr<std::remove_pointer_t<Handle>, CublasDestroyer<kDestroy>>;

}  // namespace ffnbench::cuda

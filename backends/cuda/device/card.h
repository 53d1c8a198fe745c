#pragma once

#include <cstdint>
#include <vector>

#include "formats/formats.h"

namespace ffnbench::cuda {

// What the choice of kernels depends on.
struct Card {
  int index = 0;
  int capability = 0;  // 86 for compute capability 8.6
  int multiprocessors = 0;
  std::int64_t l2_bytes = 0;
  int driver = 0;           // 12030 for one made for CUDA 12.3
  bool has_library = true;  // cuBLASLt

  static constexpr int kOldest = 75;

  bool has_ampere_tensor_cores() const { return capability >= 80; }                  // the shapes that we stream into
  bool has_dependent_launch() const { return capability >= 90 && driver >= 12030; }  // inside graphs
  bool is_hopper() const { return capability == 90; }
  bool has_block_scaled_mma() const { return capability == 120; }  // that we build for

  // Whether our `mma` is one machine instruction. The data-centre cards make fp8's out of two in f16.
  bool has_native_mma(Precision precision) const {
    return precision == Precision::fp8 ? capability == 89 || capability / 10 == 12 : has_ampere_tensor_cores();
  }

  static constexpr int least_capability(Precision precision) {
    if (precision == Precision::fp8) return 89;
    return precision == Precision::tf32 || precision == Precision::bf16 ? 80 : kOldest;
  }

  std::vector<Precision> precisions() const;
};

}  // namespace ffnbench::cuda

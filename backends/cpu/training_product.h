#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace ffnbench::cpu {

// One way to run a ProductStep. Making one allocates no buffer, and may throw Unsupported.
struct TrainingProduct {
  // Where the step's regions start in this pass.
  struct Addresses {
    const std::byte* left;
    const std::byte* right;
    const std::byte* bias;  // or null
    std::byte* out;
    std::byte* scratch;
  };

  std::function<void(const Addresses&)> run;
  std::int64_t scratch_bytes = 0;
  std::string description;
};

}  // namespace ffnbench::cpu

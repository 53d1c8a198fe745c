#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ffn/matrix.h"

namespace ffnbench::cpu {

// One way to run a whole block. Making one packs the weights for it, and may throw Unsupported.
class Implementation {
 public:
  struct Buffer {
    std::byte* data;
    std::int64_t bytes;
    bool holds_activations = false;  // or else it is workspace
  };

  virtual ~Implementation() = default;
  virtual void run(std::int64_t pass, const Matrix& x) = 0;
  virtual std::string description() const = 0;
  virtual std::string arithmetic() const = 0;
  virtual std::vector<Buffer> buffers() = 0;  // all that a pass writes, but y
};

}  // namespace ffnbench::cpu

#pragma once

#include <cstdint>

#include "cpu/onednn/projection.h"
#include "ffn/matrix.h"

namespace ffnbench::cpu {

// Activations in int8 as oneDNN multiplies them fastest: unsigned, with kCodeOffset added, and a scale for each token.
class TokenCodes {
 public:
  TokenCodes(std::int64_t tokens, std::int64_t columns)
      : tokens_(tokens), columns_(columns), buffer_(tokens * bytes_per_token(columns)) {}

  static std::int64_t bytes_per_token(std::int64_t columns) { return columns + bytes_of(NumberFormat::f32); }

  void quantise(const Matrix& values);  // any further columns are padding
  Input input() const;
  const HostBuffer& buffer() const { return buffer_; }

 private:
  float* scales() const { return reinterpret_cast<float*>(buffer_.data()); }
  std::uint8_t* codes() const { return reinterpret_cast<std::uint8_t*>(scales() + tokens_); }

  std::int64_t tokens_;
  std::int64_t columns_;
  HostBuffer buffer_;
};

// Whether a pass over these activations is long enough to pay for a parallel region.
inline bool worth_sharing(const Matrix& values) { return values.rows() > 1 && values.size() > 8192; }

}  // namespace ffnbench::cpu

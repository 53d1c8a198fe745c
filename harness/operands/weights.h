#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "formats/formats.h"

namespace ffnbench {

// Fills `values` with the elements from position `first` on. May be called from many threads at once.
using ValueSource = std::function<void(std::int64_t first, std::span<float> values)>;

// A row-major weight matrix that takes no memory: any part of it is computed when asked for. That is about as
// fast as reading it back, and spares the host a second copy of what the device holds.
class Weights {
 public:
  Weights(Format format, std::int64_t rows, std::int64_t columns, ValueSource source);

  Format format() const { return format_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::int64_t size() const { return rows_ * columns_; }

  // The values as stored, widened and scaled. `first` counts elements from the start of the matrix.
  void read(std::int64_t first, std::span<float> values) const;

  // Part of one row as it is stored, as if zeros went on past the last row and the last column. Quantised weights are
  // a code in a byte each. In a block format the part is whole blocks, whose f16 scales go to `block_scales`.
  void copy_padded(std::int64_t row, std::int64_t first_column, std::int64_t count, void* stored,
                   std::uint16_t* block_scales = nullptr) const;

  // Of int8 and fp8; zero past the last row.
  float row_scale(std::int64_t row) const;

 private:
  void source_padded(std::int64_t row, std::int64_t column, std::span<float> values) const;

  Format format_;
  std::int64_t rows_;
  std::int64_t columns_;
  ValueSource source_;
  std::vector<float> row_magnitudes_;  // where rows have scales
};

}  // namespace ffnbench

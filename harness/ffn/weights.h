#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "ffn/precision.h"

namespace ffnbench {

// Fills `values` with the elements from position `first` on. May be called from many threads at once.
using ValueSource = std::function<void(std::int64_t first, std::span<float> values)>;

// A row-major weight matrix that takes no memory: any part of it is computed when asked for. That is about as
// fast as reading it back, and spares the host a second copy of what the device holds.
class Weights {
 public:
  Weights(NumberFormat format, std::int64_t rows, std::int64_t columns, ValueSource source)
      : format_(format), rows_(rows), columns_(columns), source_(std::move(source)) {}

  NumberFormat format() const { return format_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::int64_t size() const { return rows_ * columns_; }

  // `first` counts elements from the start of the matrix.
  void copy(std::int64_t first, std::int64_t count, std::byte* stored) const;  // in the stored format
  void read(std::int64_t first, std::span<float> values) const;                // the same values, widened

  // Part of one row, in the stored format, as if zeros went on past the last row and the last column.
  void copy_padded(std::int64_t row, std::int64_t first_column, std::int64_t count, void* stored) const;

 private:
  NumberFormat format_;
  std::int64_t rows_;
  std::int64_t columns_;
  ValueSource source_;
};

}  // namespace ffnbench

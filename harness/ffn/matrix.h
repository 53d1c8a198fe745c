#pragma once

#include <cstdint>
#include <span>

#include "ffn/precision.h"
#include "support/host_buffer.h"

namespace ffnbench {

// Loading is exact; storing rounds to nearest even.
void load_values(NumberFormat format, const std::byte* stored, std::span<float> values);
void store_values(NumberFormat format, std::span<const float> values, std::byte* stored);

// A dense row-major matrix in host memory, in its stored number format. A vector is one row.
class Matrix {
 public:
  Matrix(NumberFormat format, std::int64_t rows, std::int64_t columns)
      : format_(format), rows_(rows), columns_(columns), buffer_(rows * columns * bytes_of(format)) {}

  NumberFormat format() const { return format_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::int64_t size() const { return rows_ * columns_; }
  std::int64_t bytes() const { return buffer_.size(); }
  std::byte* data() { return buffer_.data(); }
  const std::byte* data() const { return buffer_.data(); }
  std::byte* row(std::int64_t index) { return data() + index * columns_ * bytes_of(format_); }
  const std::byte* row(std::int64_t index) const { return data() + index * columns_ * bytes_of(format_); }

  // `first` counts elements from the start of the matrix.
  void read(std::int64_t first, std::span<float> values) const {
    load_values(format_, data() + first * bytes_of(format_), values);
  }
  void write(std::int64_t first, std::span<const float> values) {
    store_values(format_, values, data() + first * bytes_of(format_));
  }

 private:
  NumberFormat format_;
  std::int64_t rows_;
  std::int64_t columns_;
  HostBuffer buffer_;
};

}  // namespace ffnbench

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "formats/formats.h"
#include "support/host_buffer.h"

namespace ffnbench {

// Loading is exact; storing rounds to nearest even.
void load_values(NumberFormat format, const std::byte* stored, std::span<float> values);
void store_values(NumberFormat format, std::span<const float> values, std::byte* stored);

// A row-major matrix in host memory that something else owns.
class MatrixView {
 public:
  MatrixView() = default;
  // `stride` counts the elements from one row to the next.
  MatrixView(NumberFormat format, std::int64_t rows, std::int64_t columns, std::int64_t stride, const std::byte* data)
      : format_(format), rows_(rows), columns_(columns), stride_(stride), data_(data) {}

  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::int64_t size() const { return rows_ * columns_; }

  // `first` counts elements from the start of the matrix, as if it were dense.
  void read(std::int64_t first, std::span<float> values) const;

  // The position of the first element that is not a finite number.
  std::optional<std::int64_t> first_unwritten() const;

 private:
  NumberFormat format_ = NumberFormat::f32;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t stride_ = 0;
  const std::byte* data_ = nullptr;
};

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
  std::int64_t row_bytes() const { return columns_ * bytes_of(format_); }
  std::byte* data() { return buffer_.data(); }
  const std::byte* data() const { return buffer_.data(); }
  std::byte* row(std::int64_t index) { return data() + index * row_bytes(); }
  const std::byte* row(std::int64_t index) const { return data() + index * row_bytes(); }

  MatrixView view() const { return {format_, rows_, columns_, columns_, data()}; }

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

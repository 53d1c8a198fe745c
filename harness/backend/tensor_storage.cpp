#include "backend/tensor_storage.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "backend/staging.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kWorthSharing = 64 * kKiB;  // among threads

std::int64_t row_pitch(const Tensor& tensor) { return tensor.stride * element_bytes(tensor.format); }

std::int64_t piece_bytes(const Engine& engine, const Tensor& tensor, std::int64_t rows) {
  return tensor.contents == Contents::packed ? engine.most_packed_bytes(tensor, rows) : rows * row_pitch(tensor);
}

// Over zeros.
void write_row(const Tensor& tensor, const Operands& operands, std::int64_t instance, std::int64_t row, std::byte* to) {
  const std::int64_t parts = std::ssize(tensor.parts);
  if (tensor.contents == Contents::x || tensor.contents == Contents::dy) {
    const Matrix& tokens = *(tensor.contents == Contents::x ? operands.inputs : operands.output_gradients).at(instance);
    if (row < tokens.rows()) std::memcpy(to, tokens.row(row), tokens.row_bytes());
  } else if (tensor.contents == Contents::ones) {
    store_values(number_format(tensor.format), std::vector<float>(tensor.columns, 1), to);
  } else if (tensor.contents == Contents::matrices) {
    const std::int64_t outputs = tensor.rows / parts;
    operands.layer(tensor.parts[row / outputs]).weights->copy_padded(row % outputs, 0, tensor.columns, to);
  } else if (tensor.contents == Contents::biases) {
    for (std::int64_t part = 0; part < parts; ++part) {
      const Matrix& bias = *operands.layer(tensor.parts[part]).bias;
      std::memcpy(to + part * row_pitch(tensor) / parts, bias.data(), bias.bytes());
    }
  }
}

}  // namespace

TensorStorage::TensorStorage(Engine& engine, Tensor tensor, std::int64_t instances)
    : tensor_(std::move(tensor)), instances_(instances) {
  for (std::int64_t first = 0; first < tensor_.rows; first += tensor_.piece_rows) {
    const std::int64_t rows = std::min(tensor_.piece_rows, tensor_.rows - first);
    const std::int64_t capacity = piece_bytes(engine, tensor_, rows);
    const std::int64_t stride = round_up(capacity, kAlignment);
    const std::int64_t per_allocation = std::clamp<std::int64_t>(engine.largest_allocation() / stride, 1, instances);
    Piece& piece = pieces_.emplace_back(Piece{first, rows, capacity, per_allocation, capacity, stride});
    for (std::int64_t left = instances; left > 0; left -= per_allocation) {
      // No more than is used, so that a sanitizer sees a kernel that runs past the end.
      piece.allocations.push_back(engine.allocate((std::min(left, per_allocation) - 1) * stride + capacity));
    }
  }
}

std::int64_t TensorStorage::bytes_needed(const Engine& engine, const Tensor& tensor) {
  const auto aligned = [&](std::int64_t rows) { return round_up(piece_bytes(engine, tensor, rows), kAlignment); };
  const std::int64_t rest = tensor.rows % tensor.piece_rows;
  return tensor.rows / tensor.piece_rows * aligned(tensor.piece_rows) + (rest > 0 ? aligned(rest) : 0);
}

bool TensorStorage::reuse_for(const Engine& engine, const Tensor& other) {
  if (other == tensor_) return true;
  if (other.name != tensor_.name || other.contents != Contents::packed || pieces_.size() > 1 ||
      other.piece_rows != other.rows || piece_bytes(engine, other, other.rows) != pieces_.front().capacity)
    return false;
  tensor_ = other;
  pieces_.front().rows = other.rows;
  layout_.reset();
  return true;
}

// Threads share out the rows as they do in a product, so that on a CPU each page lands on its reader's NUMA node.
void TensorStorage::upload(const Piece& piece, std::int64_t instance, const Operands& operands) const {
  const std::int64_t pitch = row_pitch(tensor_);
  in_staged_parts(piece.rows, pitch, piece.memory_of(instance), [&](std::int64_t first, std::int64_t count) {
    piece.memory_of(instance).write(piece.offset_of(instance) + first * pitch, count * pitch, [&](std::byte* rows) {
#pragma omp parallel for schedule(static) if (count * pitch > kWorthSharing)
      for (std::int64_t i = 0; i < count; ++i) {
        std::memset(rows + i * pitch, 0, pitch);
        write_row(tensor_, operands, instance, piece.first_row + first + i, rows + i * pitch);
      }
    });
  });
}

void TensorStorage::fill(const Operands& operands, const Packer* packer) {
  const std::string layout = packer != nullptr ? packer->layout : "rows";
  if (layout_ == layout || (tensor_.contents == Contents::nothing && instances_ == 1)) return;
  layout_.reset();  // in case what follows throws
  const std::int64_t distinct = tensor_.role == Role::input ? instances_ : 0;
  for (Piece& piece : pieces_) {
    for (std::int64_t instance = 0; instance < distinct; ++instance) upload(piece, instance, operands);
    for (std::int64_t first = distinct; first < instances_; first += piece.per_allocation) {
      if (packer != nullptr) {
        Panel panel{{}, piece.first_row, piece.rows};
        for (const Projection part : tensor_.parts) panel.layers.push_back(operands.layer(part));
        piece.bytes = packer->pack(panel, piece.memory_of(first));
        if (piece.bytes > piece.capacity) throw std::logic_error("packed weights are larger than planned: " + layout);
        piece.stride = round_up(piece.bytes, kAlignment);
      } else {
        upload(piece, first, operands);
      }
      piece.memory_of(first).replicate(piece.bytes, piece.stride, std::min(piece.per_allocation, instances_ - first));
    }
  }
  layout_ = layout;
}

void TensorStorage::poison() {
  for (const Piece& piece : pieces_) {
    for (const auto& memory : piece.allocations) memory->fill(kPoison);
  }
}

void TensorStorage::spoil(std::int64_t instance) {
  layout_.reset();
  for (const Piece& piece : pieces_) {
    piece.memory_of(instance).write(piece.offset_of(instance), piece.bytes,
                                    [&](std::byte* bytes) { std::memset(bytes, kPoison, piece.bytes); });
  }
}

std::byte* TensorStorage::address(std::int64_t piece, std::int64_t pass) const {
  const Piece& own = pieces_[piece];
  if (instances_ == 1) return own.allocations.front()->data();
  return own.memory_of(pass % instances_).data() + own.offset_of(pass % instances_);
}

std::int64_t TensorStorage::bytes() const {
  std::int64_t total = 0;
  for (const Piece& piece : pieces_) total += piece.bytes;
  return total;
}

void TensorStorage::download(std::int64_t pass, std::int64_t rows, std::int64_t columns, std::byte* to) const {
  const std::int64_t instance = pass % instances_;
  const std::int64_t pitch = row_pitch(tensor_);
  const std::int64_t row_bytes = columns * element_bytes(tensor_.format);
  for (const Piece& piece : pieces_) {
    Memory& memory = piece.memory_of(instance);
    const auto copy_part = [&](std::int64_t first, std::int64_t count) {
      memory.read(piece.offset_of(instance) + first * pitch, count * pitch, [&](const std::byte* from) {
#pragma omp parallel for schedule(static) if (count * pitch > kWorthSharing)
        for (std::int64_t i = 0; i < count; ++i)
          std::memcpy(to + (piece.first_row + first + i) * row_bytes, from + i * pitch, row_bytes);
      });
    };
    in_staged_parts(std::min(piece.rows, rows - piece.first_row), pitch, memory, copy_part);
  }
}

}  // namespace ffnbench

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/engine.h"

namespace ffnbench {

// The memory of one tensor: some instances (inputs, or copies of weights) of each of its pieces.
class TensorStorage {
 public:
  TensorStorage(Engine& engine, Tensor tensor, std::int64_t instances);

  // Of one instance, at most.
  static std::int64_t bytes_needed(const Engine& engine, const Tensor& tensor);

  // Becomes the storage of a tensor in another candidate's plan, if it can. Packed weights that differ only in their
  // padding take turns in the same memory, since fresh pages cost more than packing does.
  bool reuse_for(const Engine& engine, const Tensor& other);

  // Gives every instance the tensor's contents, unless they have them already. `packer` is for packed weights.
  void fill(const Operands& operands, const Packer* packer);
  void poison();
  void spoil(std::int64_t instance);  // until the next `fill`

  std::byte* address(std::int64_t piece, std::int64_t pass) const;
  std::int64_t bytes() const;  // of one instance, as it is filled
  bool is_on_host() const { return pieces_.front().allocations.front()->is_on_host(); }

  // Copies the first `rows` × `columns` of the instance that this pass used to a dense matrix on the host.
  void download(std::int64_t pass, std::int64_t rows, std::int64_t columns, std::byte* to) const;

 private:
  struct Piece {
    std::int64_t first_row;
    std::int64_t rows;
    std::int64_t capacity;  // of one instance
    std::int64_t per_allocation;
    std::int64_t bytes = capacity;
    std::int64_t stride = 0;  // from one instance to the next
    std::vector<std::unique_ptr<Memory>> allocations{};

    Memory& memory_of(std::int64_t instance) const { return *allocations[instance / per_allocation]; }
    std::int64_t offset_of(std::int64_t instance) const { return instance % per_allocation * stride; }
  };

  void upload(const Piece& piece, std::int64_t instance, const Operands& operands) const;

  Tensor tensor_;
  std::int64_t instances_;
  std::vector<Piece> pieces_;
  std::optional<std::string> layout_;  // once it is filled
};

}  // namespace ffnbench

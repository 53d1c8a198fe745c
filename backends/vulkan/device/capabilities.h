#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "spec/device_info.h"

namespace ffnbench::vulkan {

// sums[rows × tokens] += weights[rows × depth] · inputs[depth × tokens], in one subgroup.
struct MatrixShape {
  std::uint32_t rows = 0;
  std::uint32_t tokens = 0;
  std::uint32_t depth = 0;

  auto operator<=>(const MatrixShape&) const = default;
};

// The cooperative matrices that a device has for one format, with sums in f32, or for int8 in 32-bit integers.
struct Matrices {
  MatrixShape widest;               // for the tiled shader
  std::uint32_t fewest_tokens = 0;  // with the same rows and depth, for the streaming shader
  std::uint32_t lane_elements = 8;  // of a weight tile; more than its share where a driver holds each twice

  bool has_driver_order(std::uint32_t lanes) const {
    return lane_elements == 8 && widest.rows * widest.depth == 8 * lanes;
  }
};

// From the shapes that a device lists. Empty if our shaders can use none of them.
std::optional<Matrices> choose_matrices(std::vector<MatrixShape> shapes);

// What the choice of shaders and the splitting of work depend on.
struct Capabilities {
  std::uint32_t lanes = 32;       // in a subgroup
  std::uint32_t registers = 256;  // of 32 bits, that a lane can use before it spills
  std::uint32_t max_threads = 1024;
  std::uint32_t max_shared_bytes = 32768;
  std::uint32_t max_groups = 65535;
  std::int64_t max_buffer_bytes = std::int64_t{1} << 30;
  bool software = false;
  std::vector<Precision> precisions = precisions_without({Precision::tf32, Precision::bf16, Precision::fp8});
  std::optional<Matrices> f16{};
  std::optional<Matrices> bf16{};
  std::optional<Matrices> int8{};

  bool has_few_registers() const { return registers < 256; }

  std::optional<Matrices> matrices(Format format) const {
    if (format == Format::f32) return std::nullopt;
    if (format == Format::int8) return int8;
    return format == Format::bf16 ? bf16 : f16;
  }

  bool has_driver_order(Format format) const {
    return format != Format::int8 && matrices(format).value_or(Matrices()).has_driver_order(lanes);
  }
};

}  // namespace ffnbench::vulkan

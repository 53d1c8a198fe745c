#include "vulkan/kernels/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/enum_name.h"
#include "support/integers.h"
#include "vulkan/kernels/tilings.h"

// The shaders check nothing, so each `fits` function repeats the sizes that its shader derives.
namespace ffnbench::vulkan {
namespace {

constexpr std::uint32_t kVectorBytes = 16;

// Of one row of `elements` in shared memory, with its padding.
std::uint32_t staged_bytes(const Constants& c, std::uint32_t elements) {
  return elements * (c.weights == Format::int8 ? 1 : 2) + kVectorBytes;
}

std::uint32_t sum_bytes(std::uint32_t sums) { return sums * 4 + kVectorBytes; }

bool matrix_streaming_fits(const Constants& c, const Capabilities& device) {
  const std::uint32_t subgroups = c.threads / c.lanes;
  const std::uint32_t width = c.step / 8;
  const std::uint32_t staged_rows = has_block_scales(c.weights) ? c.tile_rows : 0;
  const std::uint32_t slot =
      std::max((c.tile_tokens + staged_rows) * staged_bytes(c, c.step), c.matrix.tokens * sum_bytes(c.tile_rows));
  const bool all_have_work = subgroups * c.step <= c.inputs || subgroups <= 4;
  const bool lanes_share_codes = staged_rows * c.step * bits_of(c.weights) / 128 % c.lanes == 0;
  return c.tile_rows % (c.matrix.rows * c.parts) == 0 && c.lanes % width == 0 && c.tile_tokens * width % c.lanes == 0 &&
         all_have_work && lanes_share_codes && subgroups * slot <= device.max_shared_bytes;
}

bool matrix_tiled_fits(const Constants& c, const Matrices& matrices, const Capabilities& device) {
  // Besides those counted here. A shader that spills runs several times slower.
  constexpr std::uint32_t kOtherRegisters = 48;
  const std::uint32_t subgroups = c.threads / c.lanes;
  const std::uint32_t width = c.step / 8;
  const std::uint32_t fragments = 2 * (c.step / c.matrix.depth) * (c.tile_rows / subgroups / c.matrix.rows);
  const std::uint32_t registers =
      c.tile_tokens * (c.tile_rows + 4 * width) / c.threads + fragments * matrices.lane_elements / 2;
  const std::uint32_t staging = 2 * c.tile_tokens * staged_bytes(c, c.step);
  const std::uint32_t leaving_rows = c.weights == Format::int8 ? c.tile_rows : c.tile_rows / c.parts;
  const std::uint32_t leaving = subgroups * c.matrix.tokens * sum_bytes(leaving_rows / subgroups);
  return c.tile_tokens % c.matrix.tokens == 0 && c.tile_rows % (subgroups * c.matrix.rows * c.parts) == 0 &&
         c.inputs % (2 * c.step * c.splits) == 0 && c.tile_tokens * width % c.threads == 0 &&
         registers + kOtherRegisters <= device.registers && std::max(staging, leaving) <= device.max_shared_bytes;
}

// Inputs in one of the vector shaders' units.
std::uint32_t unit_values(Format format) { return format == Format::int8 ? 16 : 4; }

bool vector_tiled_fits(const Constants& c, const Capabilities& device) {
  return (c.tile_tokens + c.tile_rows) * (c.step / unit_values(c.weights) + 1) * kVectorBytes <=
         device.max_shared_bytes;
}

class Collector {
 public:
  Collector(const ProjectionShape& shape, const Capabilities& device)
      : shape_(shape), device_(&device), tilings_(tilings_for(device)) {}

  void add_matrix_streaming(const Matrices& matrices) {
    for (const Tiling& tiling : tilings_.matrix_streaming) {
      Constants constants = constants_of(tiling);
      constants.threads = tiling.workers * device_->lanes;
      constants.matrix = matrices.widest;
      constants.matrix.tokens = matrices.fewest_tokens;
      constants.tile_tokens = std::max(tiling.tokens, matrices.fewest_tokens);
      if (has_block_scales(shape_.precision)) constants.step = std::max<std::uint32_t>(constants.step, kQuantBlockSize);
      if (matrix_streaming_fits(constants, *device_)) add(Shader::matrix_streaming, tiling, constants);
    }
  }

  void add_matrix_tiled(const Matrices& matrices) {
    constexpr std::int64_t kEnoughTiles = 256;  // to fill any device without splitting the inputs
    for (const Tiling& tiling : tilings_.matrix_tiled) {
      Constants constants = constants_of(tiling);
      constants.matrix = matrices.widest;
      if (matrix_tiled_fits(constants, matrices, *device_)) add(Shader::matrix_tiled, tiling, constants);
      constants.splits = 2;
      const std::int64_t tiles = ceil_div(shape_.tokens, tiling.tokens) * shape_.outputs / tiling.rows;
      const bool has_room = partial_bytes({Shader::matrix_tiled, constants}, shape_) <=
                            std::min(kMaxPartialBytes, device_->max_buffer_bytes);
      const bool may_split = !shape_.gated && shape_.precision != Format::int8;
      if (may_split && tiles <= kEnoughTiles && has_room && matrix_tiled_fits(constants, matrices, *device_)) {
        add(Shader::matrix_tiled, tiling, constants);
      }
    }
  }

  void add_vector_streaming() {
    for (const Tiling& tiling : tilings_.vector_streaming) {
      Constants constants = constants_of(tiling);
      constants.threads = std::max(tiling.workers, device_->lanes);
      constants.tile_tokens =
          std::bit_ceil(static_cast<std::uint32_t>(std::min<std::int64_t>(shape_.tokens, tiling.tokens)));
      const bool all_have_work =
          std::int64_t{tiling.workers} * kVectorBytes <= shape_.weight_bytes(shape_.inputs) || tiling.workers <= 64;
      if (all_have_work) add(Shader::vector_streaming, tiling, constants);
    }
  }

  void add_vector_tiled() {
    for (const Tiling& tiling : tilings_.vector_tiled) {
      Constants constants = constants_of(tiling);
      // As many units as in f32, and whole vectors of weights.
      constants.step = std::max(tiling.step / 4 * unit_values(shape_.precision), 128U / bits_of(shape_.precision));
      if (vector_tiled_fits(constants, *device_)) add(Shader::vector_tiled, tiling, constants);
    }
  }

  std::vector<Program> programs;

 private:
  Constants constants_of(const Tiling& tiling) const {
    return {.threads = tiling.workers,
            .lanes = device_->lanes,
            .format = shape_.format(),
            .activation = shape_.activation,
            .parts = static_cast<std::uint32_t>(shape_.parts()),
            .inputs = static_cast<std::uint32_t>(shape_.inputs),
            .tile_tokens = tiling.tokens,
            .tile_rows = tiling.rows,
            .step = tiling.step,
            .weights = shape_.precision};
  }

  void add(Shader shader, const Tiling& tiling, const Constants& constants) {
    const Program program{shader, constants};
    if (shape_.tokens >= tiling.least_batch && shape_.tokens <= tiling.most_batch &&
        constants.threads <= device_->max_threads && shape_.outputs * shape_.parts() % tiling.rows == 0 &&
        std::ranges::count(programs, program) == 0) {
      programs.push_back(program);
    }
  }

  ProjectionShape shape_;
  const Capabilities* device_;
  Tilings tilings_;
};

}  // namespace

std::vector<Program> candidates_for(const ProjectionShape& shape, const Capabilities& capabilities) {
  constexpr std::int64_t kMostlyStreamed = 128;  // tokens, up to which tiles are too few to fill a large device
  constexpr std::int64_t kFewTokens = 4;
  Collector collector(shape, capabilities);
  std::vector<Program>& programs = collector.programs;
  if (const std::optional<Matrices> matrices = capabilities.matrices(shape.precision)) {
    if (shape.tokens <= kMostlyStreamed) collector.add_matrix_streaming(*matrices);
    collector.add_matrix_tiled(*matrices);
    collector.add_matrix_streaming(*matrices);
  }
  const std::size_t with_matrices = programs.size();
  collector.add_vector_tiled();
  collector.add_vector_streaming();
  // A few tokens leave matrices mostly empty. For more, one vector shader stays, since some drivers only emulate
  // matrices.
  if (with_matrices > 0 && shape.tokens > kFewTokens) programs.resize(with_matrices + 1);
  return programs;
}

bool uses_matrices(const Program& program) {
  return program.shader == Shader::matrix_streaming || program.shader == Shader::matrix_tiled;
}

bool unpacks_first(const Program& program) {
  return program.shader == Shader::matrix_tiled && has_block_scales(program.constants.weights);
}

Program in_order(Program program, bool driver_order) {
  const bool can_take_it =
      has_block_scales(program.constants.weights) ? unpacks_first(program) : uses_matrices(program);
  program.constants.driver_order = driver_order && can_take_it ? 1 : 0;
  return program;
}

std::string describe(const Program& program) {
  const Constants& c = program.constants;
  return fmt::format("{}{} {}x{}{} on {} threads{}{}", unpacks_first(program) ? "unpacked, " : "",
                     name_of(program.shader), c.tile_tokens, c.tile_rows, c.step > 0 ? fmt::format("x{}", c.step) : "",
                     c.threads, c.splits > 1 ? ", split" : "", c.driver_order != 0 ? ", driver order" : "");
}

std::int64_t partial_bytes(const Program& program, const ProjectionShape& shape) {
  const std::int64_t values = round_up(shape.tokens, program.constants.tile_tokens) * shape.outputs;
  return program.constants.splits > 1 ? program.constants.splits * values * bytes_of(NumberFormat::f32) : 0;
}

}  // namespace ffnbench::vulkan

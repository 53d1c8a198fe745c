// Devices that are not here, as their drivers describe them.

#include "vulkan/kernels/candidates.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

#include "backend/backend.h"
#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {
namespace {

Capabilities device_with(std::uint32_t lanes, std::uint32_t shared_bytes, const std::vector<MatrixShape>& shapes) {
  std::vector<MatrixShape> deeper = shapes;  // as each lists them for int8
  for (MatrixShape& shape : deeper) shape.depth *= 2;
  return {.lanes = lanes,
          .max_shared_bytes = shared_bytes,
          .f16 = choose_matrices(shapes),
          .int8 = choose_matrices(deeper)};
}

const Capabilities kNvidia = device_with(32, 49152, {{16, 16, 16}, {16, 8, 16}, {16, 8, 8}});
// AMD's RDNA 3 holds each weight in two lanes, and its int8 matrices are no deeper than the others.
const Capabilities kRdna3{
    .max_shared_bytes = 65536, .f16 = Matrices{{16, 16, 16}, 16, 16}, .int8 = Matrices{{16, 16, 16}, 16}};
// Intel's Arc A series, at its narrowest subgroups.
const Capabilities kArc{.lanes = 8,
                        .registers = 128,
                        .max_threads = 512,
                        .max_shared_bytes = 65536,
                        .f16 = Matrices{{8, 8, 16}, 8, 16},
                        .int8 = Matrices{{8, 8, 32}, 8}};
const Capabilities kBattlemage{.lanes = 16,
                               .registers = 128,
                               .max_shared_bytes = 131072,
                               .f16 = Matrices{{8, 16, 16}, 16},
                               .int8 = Matrices{{8, 16, 32}, 16}};
const std::vector<Capabilities> kWithMatrices = {kNvidia,
                                                 kRdna3,
                                                 kArc,
                                                 kBattlemage,
                                                 device_with(64, 65536, {{16, 16, 16}}),
                                                 device_with(32, 65536, {{8, 8, 16}}),
                                                 device_with(16, 49152, {{8, 16, 16}}),
                                                 device_with(8, 32768, {{8, 8, 8}})};
// The least that Vulkan allows.
const Capabilities kLeast{.lanes = 16, .max_threads = 128, .max_shared_bytes = 16384};
const Capabilities kIrisXe{.lanes = 8, .registers = 128, .max_threads = 512, .max_shared_bytes = 65536};

TEST(Matrices, AreTheLargestShapeAndItsNarrowestSibling) {
  const Matrices matrices = kNvidia.f16.value_or(Matrices());
  EXPECT_EQ(matrices.widest, (MatrixShape{16, 16, 16}));
  EXPECT_EQ(matrices.fewest_tokens, 8U);
  EXPECT_FALSE(choose_matrices({{4, 4, 4}, {64, 64, 16}}));
}

std::vector<std::string> names_for(const ProjectionShape& shape, const Capabilities& device) {
  std::vector<std::string> names;
  for (const Program& program : candidates_for(shape, device)) names.push_back(describe(program));
  return names;
}

TEST(Candidates, IncludeTheTilingsThatWonOnAnH100) {
  const auto offers = [](std::int64_t batch, ProjectionShape BlockShape::* projection, const char* name) {
    const BlockShape shape = block_shape({4096, 14336, batch, {}, false, Precision::f16}, kNvidia);
    return std::ranges::count(names_for(shape.*projection, kNvidia), name) == 1;
  };
  EXPECT_TRUE(offers(1, &BlockShape::up, "matrix_streaming 8x32x64 on 256 threads"));
  EXPECT_TRUE(offers(8, &BlockShape::down, "matrix_streaming 8x16x128 on 512 threads"));
  EXPECT_TRUE(offers(64, &BlockShape::up, "matrix_tiled 64x256x128 on 256 threads"));
  EXPECT_TRUE(offers(512, &BlockShape::down, "matrix_tiled 64x256x32 on 128 threads, split"));
  EXPECT_TRUE(offers(4096, &BlockShape::up, "matrix_tiled 64x256x32 on 128 threads"));
}

RC_GTEST_PROP(Candidates, ExistForEveryShapeAndKeepWithinTheDevice, ()) {
  const auto size = [] {
    return *rc::gen::resize(100, rc::gen::inRange<std::int64_t>(1, 70))
           << *rc::gen::resize(100, rc::gen::inRange(0, 9));
  };
  for (int i = 0; i < 50; ++i) {
    const bool has_matrices = *rc::gen::arbitrary<bool>();
    const Capabilities device = has_matrices ? *rc::gen::elementOf(kWithMatrices) : *rc::gen::element(kLeast, kIrisXe);
    const Case spec{size(), size(),
                    size(), *rc::gen::elementOf(kBlockTypes),
                    true,   *rc::gen::element(Precision::f16, Precision::int8, Precision::q8_0, Precision::q4_0)};
    const auto [up, down] = block_shape(spec, device);
    for (const ProjectionShape& shape : {up, down}) {
      const std::vector<Program> programs = candidates_for(shape, device);
      RC_ASSERT(!programs.empty() && programs.size() <= 24U && !uses_matrices(programs.back()));
      RC_ASSERT(uses_matrices(programs.front()) == has_matrices);
      const std::vector<std::string> names = names_for(shape, device);
      RC_ASSERT(std::set(names.begin(), names.end()).size() == names.size());
      for (const auto& [shader, constants] : programs) {
        RC_ASSERT(constants.threads <= device.max_threads && constants.threads % device.lanes == 0U);
        RC_ASSERT(shape.outputs * shape.parts() % constants.tile_rows == 0);
        if (uses_matrices({shader, constants})) RC_ASSERT(constants.step % constants.matrix.depth == 0U);
        if (uses_matrices({shader, constants})) RC_ASSERT(constants.tile_tokens % constants.matrix.tokens == 0U);
        if (shader == Shader::matrix_tiled)
          RC_ASSERT(constraints_for(spec, device).token_multiple % constants.tile_tokens == 0);
      }
    }
  }
}

TEST(Candidates, LeaveOutTilesThatWouldSpillWhereLanesHoldMore) {
  const auto names = names_for(block_shape({4096, 14336, 4096, {}, false, Precision::f16}, kRdna3).up, kRdna3);
  EXPECT_EQ(std::ranges::count(names, "matrix_tiled 64x256x32 on 128 threads"), 0);
  EXPECT_EQ(names.front(), "matrix_tiled 64x128x32 on 128 threads");
}

TEST(Candidates, KeepTheirNamesFromCaseToCase) {
  const auto first_at = [](std::int64_t d, std::int64_t batch, const BlockType& block) {
    return names_for(block_shape({d, 4 * d, batch, block, false, Precision::f16}, kNvidia).up, kNvidia).front();
  };
  EXPECT_EQ(first_at(4096, 512, {}), first_at(1024, 4096, kBlockTypes.front()));
}

TEST(Candidates, AreSmallWhereRegistersAreFew) {
  for (const Capabilities& device : {kArc, kBattlemage, kIrisXe}) {
    const ProjectionShape up = block_shape({4096, 14336, 512, {}, false, Precision::f16}, device).up;
    for (const Program& program : candidates_for(up, device)) {
      const Constants& c = program.constants;
      const std::uint32_t sharing = program.shader == Shader::matrix_streaming ? c.lanes : c.threads;
      EXPECT_LE(c.tile_tokens * c.tile_rows / sharing, 32U) << "sums in each lane of " << describe(program);
    }
  }
}

TEST(Shapes, AreCutToFitOneAllocation) {
  const Capabilities device;  // 1 GiB
  const Case spec{16384, 53248, 100'000};
  const PassPlan plan = make_plan(spec, constraints_for(spec, device));
  EXPECT_EQ(plan.tokens, 4992);
  EXPECT_EQ(plan.tensor_of(plan.matmuls().front().right).piece_rows, 8192);
  EXPECT_THROW(block_shape({1 << 24, 8, 1}, device), Unsupported);
}

TEST(Timestamps, MayWrap) {
  EXPECT_EQ(ticks_between(10, 25, 64), 15U);
  EXPECT_EQ(ticks_between((std::uint64_t{1} << 36) - 5, 7, 36), 12U);
}

}  // namespace
}  // namespace ffnbench::vulkan

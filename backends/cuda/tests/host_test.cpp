// What can be known about the CUDA backend without a card.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

#include "backend/backend.h"
#include "backend/engine.h"
#include "cuda/device/cublas.h"
#include "cuda/device/nvml.h"
#include "cuda/device/stretches.h"
#include "cuda/kernels/candidates.h"
#include "formats/small_floats.h"

namespace ffnbench::cuda {
namespace {

constexpr Card kTuring{.capability = 75};
constexpr Card kAda{.capability = 89};
constexpr Card kHopper{.capability = 90};
constexpr Card kBlackwell{.capability = 120};

// The up projection of a random case, packed, with the values that it should hold.
struct Packed {
  explicit Packed(WeightLayout layout)
      : spec{*rc::gen::inRange(1, 1200),
             *rc::gen::inRange(1, 150),
             1,
             *rc::gen::elementOf(kBlockTypes),
             false,
             *rc::gen::element(Precision::f32, Precision::bf16)},
        shape(block_shape(spec).up),
        operands(make_operands(spec, 1)),
        values(shape.weight_rows() * shape.inputs) {
    Matrix matrix(shape.format(), shape.weight_rows(), shape.inputs);
    std::fill_n(matrix.data(), matrix.bytes(), std::byte{0xFF});
    for (std::int64_t tile = 0; tile < shape.weight_rows() / kPanelRows; ++tile)
      pack_rows(layout, shape, operands.gate, operands.up, tile, matrix.row(tile * kPanelRows), nullptr);
    matrix.read(0, values);
  }

  float expected(bool gate, std::int64_t output, std::int64_t input) const {
    float value = 0;
    if (output < spec.hidden && input < spec.d) {
      (gate ? operands.gate : operands.up).weights->read(output * spec.d + input, {&value, 1});
    }
    return value;
  }

  bool has_row(std::int64_t row, bool gate, std::int64_t output) const {
    for (std::int64_t input = 0; input < shape.inputs; ++input) {
      if (values.at(row * shape.inputs + input) != expected(gate, output, input)) return false;
    }
    return true;
  }

  Case spec;
  ProjectionShape shape;
  Operands operands;
  std::vector<float> values;
};

RC_GTEST_PROP(Packing, RowsAreTheGateAndThenTheUpMatrix, ()) {
  const Packed packed(WeightLayout::rows);
  const ProjectionShape& shape = packed.shape;
  for (std::int64_t output = 0; output < shape.outputs; ++output) {
    RC_ASSERT(packed.has_row(output, shape.gated, output));
    if (shape.gated) RC_ASSERT(packed.has_row(shape.outputs + output, false, output));
  }
}

// Walks the weights as the streaming kernel's lanes do.
RC_GTEST_PROP(Packing, EachLaneFindsTheWeightsOfItsRowsAndInputs, ()) {
  const Packed packed(WeightLayout::fragments);
  const ProjectionShape& shape = packed.shape;
  const std::int64_t per_load = 8 / shape.bytes(1);  // inputs that a lane reads in a step
  auto value = packed.values.begin();
  for (std::int64_t tile = 0; tile < shape.weight_rows() / 16; ++tile) {
    for (std::int64_t step = 0; step < shape.inputs / (4 * per_load); ++step) {
      for (std::int64_t lane = 0; lane < 32; ++lane) {
        for (std::int64_t i = 0; i < 2 * per_load; ++i) {
          const bool lower = i / 2 % 2 == 1;
          const std::int64_t output = shape.gated ? tile * 8 + lane / 4 : tile * 16 + lane / 4 + (lower ? 8 : 0);
          const std::int64_t input = (step * 4 + lane % 4) * per_load + i / 4 * 2 + i % 2;
          RC_ASSERT(*value++ == packed.expected(shape.gated && !lower, output, input));
        }
      }
    }
  }
}

// Reads codes and scales as the kernels' lanes do.
RC_GTEST_PROP(Packing, EachLaneFindsTheCodesAndScalesOfItsRuns, ()) {
  const Case spec{*rc::gen::inRange(1, 1200),
                  *rc::gen::inRange(1, 100),
                  1,
                  {},
                  false,
                  *rc::gen::element(Precision::q8_0, Precision::q4_0)};
  const ProjectionShape shape = block_shape(spec).up;
  const Operands operands = make_operands(spec, 1);
  std::vector<std::uint32_t> words(shape.matrix_bytes() / 4);
  std::vector<std::uint16_t> scales(shape.scale_bytes() / 2);
  const std::int64_t tiles = shape.weight_rows() / kPanelRows;
  for (std::int64_t tile = 0; tile < tiles; ++tile) {
    pack_rows(WeightLayout::fragments, shape, operands.gate, operands.up, tile,
              reinterpret_cast<std::byte*>(&words[tile * words.size() / tiles]), &scales[tile * scales.size() / tiles]);
  }
  const int bits = bits_of(shape.weight_format());
  const std::int64_t steps = shape.row_bytes() / kStepBytes;
  for (std::int64_t at = 0; at < std::ssize(words); at += 7) {
    const std::int64_t step = at / 128;
    const std::int64_t lane = at / 4 % 32;
    const bool lower = at % 2 == 1;
    const float scale = from_f16(scales.at((step * 32 + lane) * 2 / bits * 2 + at % 2));
    for (int i = 0; i < 32 / bits; ++i) {
      const std::int64_t output = step / steps * 8 + lane / 4;
      const std::int64_t input = ((step % steps * 4 + lane % 4) * 2 + at / 2 % 2) * (32 / bits) + i;
      float expected = 0;
      if (output < spec.hidden && input < spec.d) {
        (lower ? operands.up : operands.gate).weights->read(output * spec.d + input, {&expected, 1});
      }
      const int code =
          static_cast<int>(words[at] >> (i / 2 * bits + i % 2 * 16) & ((1 << bits) - 1)) - (1 << (bits - 1));
      RC_ASSERT(static_cast<float>(code) * scale == expected);
    }
  }
}

// A lane's accumulators are rows 8j + 2q and 8j + 2q + 1 of the weights.
RC_GTEST_PROP(Packing, EachLaneOfTheTiledKernelHoldsEightAdjacentOutputs, ()) {
  const Packed packed(WeightLayout::permuted_rows);
  const bool gated = packed.shape.gated;
  for (std::int64_t output = 0; output < packed.shape.outputs; ++output) {
    const std::int64_t span = output / 32;
    const std::int64_t quad = output % 32 / 8;
    const std::int64_t i = output % 8;
    const std::int64_t row = gated ? (span * 8 + i) * 8 + 2 * quad : (span * 4 + i / 2) * 8 + 2 * quad + i % 2;
    RC_ASSERT(packed.has_row(row, gated, output));
    if (gated) RC_ASSERT(packed.has_row(row + 1, false, output));
  }
}

std::set<std::string> families(const Card& card, std::int64_t batch, Precision precision,
                               Kernel kernel = Kernel::best) {
  std::set<std::string> names;
  for (const Candidate& candidate :
       candidates_for(block_shape({768, 2048, batch, {}, false, precision}).up, kernel, card)) {
    const std::string text = describe(candidate);
    names.insert(text.substr(0, text.find_first_of("#0123456789") - 1));
  }
  return names;
}

TEST(Candidates, SuitTheCardTheBatchAndThePrecision) {
  using Names = std::set<std::string>;
  const Names library = {"cuBLASLt", "cuBLASLt unfused"};
  const Names streaming = {"cuBLASLt", "cuBLASLt unfused", "streaming"};
  EXPECT_EQ(families(kTuring, 1, Precision::f16), library);
  EXPECT_EQ(families(kAda, 32, Precision::bf16), streaming);
  EXPECT_EQ(families(kAda, 33, Precision::bf16), library);
  EXPECT_EQ(families(kAda, 16, Precision::f32), streaming);
  EXPECT_EQ(families(kAda, 17, Precision::f32), library);
  EXPECT_EQ(families(kHopper, 512, Precision::bf16), (Names{"cuBLASLt", "cuBLASLt unfused", "tiled"}));
  EXPECT_EQ(families(kHopper, 512, Precision::tf32), library);
  EXPECT_EQ(families(kBlackwell, 512, Precision::bf16), library);
  EXPECT_EQ(families(kHopper, 1, Precision::bf16, Kernel::library), Names{"cuBLASLt"});
  EXPECT_EQ(families(kHopper, 1, Precision::bf16, Kernel::unfused), Names{"cuBLASLt unfused"});
  EXPECT_EQ(kTuring.precisions(),
            (std::vector{Precision::f32, Precision::f16, Precision::int8, Precision::q8_0, Precision::q4_0}));
  EXPECT_EQ(std::ranges::count(Card{.capability = 86}.precisions(), Precision::fp8), 0);
  EXPECT_EQ(std::ranges::count(kAda.precisions(), Precision::fp8), 1);
  EXPECT_EQ(families(kAda, 256, Precision::q4_0), streaming);
  EXPECT_EQ(families(kAda, 257, Precision::int8), library);
  EXPECT_EQ(families(kHopper, 512, Precision::fp8), (Names{"cuBLASLt", "cuBLASLt unfused", "tiled"}));
}

TEST(Probes, CountNoEmulatedTensorInstruction) {
  for (const int capability : {89, 90, 100, 103, 110, 120, 121}) {
    const Card card{.capability = capability};
    EXPECT_EQ(card.has_native_mma(Precision::fp8), capability == 89 || capability >= 120) << capability;
    EXPECT_TRUE(card.has_native_mma(Precision::int8)) << capability;
  }
  EXPECT_FALSE(kTuring.has_native_mma(Precision::f16));
}

RC_GTEST_PROP(Slices, AreAlignedAndFit32BitIndices, ()) {
  const auto size = [] { return *rc::gen::inRange<std::int64_t>(1, 1000) << *rc::gen::inRange(0, 18); };
  const Case spec{size(), size(), size()};
  const auto [up, down] = block_shape(spec);
  RC_ASSERT(up.tokens > 0 && up.tokens <= spec.batch && down.tokens == up.tokens);
  RC_ASSERT(up.tokens * std::max(up.inputs, up.weight_rows()) < std::int64_t{1} << 31);
  if (up.tokens < spec.batch) RC_ASSERT(up.tokens * up.inputs * 2 % 256 == 0 && up.tokens * up.outputs * 2 % 256 == 0);
}

TEST(Slices, AreOneForAnOrdinaryBatchAndNoneForAnImpossibleWidth) {
  EXPECT_EQ(block_shape({4096, 14336, 65'536}).up.tokens, 65'536);
  EXPECT_THROW(block_shape({1, 1 << 29, 1}), Unsupported);
}

TEST(Slices, HoldNoMoreTokensThanTheLibraryTakesInInt8) {
  EXPECT_EQ(block_shape({3, 5, 65'537, {}, false, Precision::int8}).up.tokens, 65'536);
}

RC_GTEST_PROP(Stretches, CoverARunInOrderAndStayShort, ()) {
  const std::int64_t period = 2 * *rc::gen::inRange<std::int64_t>(1, 100);
  const double pass_s = *rc::gen::element(1e-6, 3e-3, 0.04, 2.0);
  std::int64_t pass = *rc::gen::inRange(0, 100'000);
  const std::int64_t end = pass + *rc::gen::inRange(1, 3000);
  StretchCutter cutter(period);
  cutter.note_time(10 * pass_s, 10);
  const std::vector<Stretch> stretches = cutter.cut(pass, end - pass);
  if (pass_s < 1e-3) RC_ASSERT(std::ssize(stretches) <= (end - pass) / 32 + 18);
  for (const Stretch& stretch : stretches) {
    RC_ASSERT(stretch.first == pass % period);
    RC_ASSERT(stretch.count == 1 || static_cast<double>(stretch.count) * pass_s <= 0.1);
    pass += stretch.count;
  }
  RC_ASSERT(pass == end);
}

TEST(Stretches, RecurWhateverThePeriod) {
  constexpr std::int64_t kPeriod = 2186;
  StretchCutter cutter(kPeriod);
  cutter.note_time(1e-6, 1);
  const std::vector<Stretch> stretches = cutter.cut(0, 100 * kPeriod);
  std::int64_t recorded = 0;
  for (const Stretch& stretch : std::set(stretches.begin(), stretches.end())) recorded += stretch.count;
  EXPECT_EQ(recorded, kPeriod);
}

TEST(Swizzle, IsAsWideAsAddsNoTiles) {
  const Card card{.l2_bytes = 50 << 20};
  const auto swizzle = [&](std::int64_t d, std::int64_t tokens) {
    return swizzle_for(block_shape({d, 14336, tokens, {}, false, Precision::bf16}).down, kTiles.back(), card);
  };
  EXPECT_EQ(swizzle(4096, 4096), 4);
  EXPECT_EQ(swizzle(4096, 1536), 2);
  EXPECT_EQ(swizzle(4096, 1100), 1);
  EXPECT_EQ(swizzle(768, 8192), 1);
  EXPECT_EQ(swizzle(4096, 512), 1);
}

TEST(Sharing, GoesByTheTimeThatOthersTookWhereTheDriverTellsIt) {
  const auto is_shared = [](std::map<unsigned, unsigned> percents) { return nvml::is_shared({2, percents}, 7); };
  EXPECT_FALSE(is_shared({{7, 99}, {8, 0}, {9, 3}}));  // an idle server, and a desktop
  EXPECT_TRUE(is_shared({{7, 50}, {8, 48}}));
  EXPECT_TRUE(is_shared({{7, 5}, {8, 95}}));
  EXPECT_FALSE(is_shared({{4000, 99}, {4001, 0}}));  // in a container
  EXPECT_TRUE(is_shared({{4000, 60}, {4001, 39}}));
  EXPECT_FALSE(nvml::is_shared({1, std::nullopt}, 7));
  EXPECT_TRUE(nvml::is_shared({2, std::nullopt}, 7));
}

// The toolkit's real library, which loads without a card.
TEST(Cublas, HasEveryFunctionThatWeUse) {
  ASSERT_TRUE(load_cublas(CUDART_VERSION));
  EXPECT_EQ(cublas().cublasLtGetVersion() / 10000, CUDART_VERSION / 1000);
  ASSERT_TRUE(load_cublas(13000));
  EXPECT_GE(cublas().cublasLtGetVersion() / 10000, CUDART_VERSION / 1000);
}

TEST(Throttling, IsNamedWithTheLowestClock) {
  constexpr unsigned long long kIdle = 0x01;
  EXPECT_EQ(nvml::throttle_warnings({{210, 30, kIdle}, {1980, 50, 0}}), std::vector<Warning>());
  EXPECT_EQ(nvml::throttle_warnings({{210, 30, kIdle}, {1500, 60, 0x04}, {1400, 88, 0x24}}),
            (std::vector{read_warning("throttled: its power limit held the GPU at 1400 MHz, at 88 °C"),
                         read_warning("throttled: heat held the GPU at 1400 MHz, at 88 °C")}));
}

}  // namespace
}  // namespace ffnbench::cuda

#include <gtest/gtest.h>

#include "backend/executor.h"
#include "cpu/device/thread_pool.h"
#include "cpu/engine.h"
#include "tests/every_candidate.h"

// The conformance suite has only as many threads as this machine has cores.
namespace ffnbench::cpu {
namespace {

void expect_ours_right(const Case& spec) {
  const bool trains = spec.pass == Pass::train;
  const Operands operands = make_operands(spec, 1);
  const auto block = make_block(make_engine(spec), spec, operands, 1);
  block->choose(trains ? Choice{0} : candidates_of(make_offer(*make_engine(spec), spec)).back());
  ASSERT_TRUE(block->info().implementation.starts_with("Highway"));
  block->poison();
  block->run(0, 1);
  EXPECT_EQ(AnswerKey(spec, operands, 1).check(block->read(), block->gradients(), 0).fault, "") << case_id(spec);
}

// Each shape meets every pair of a thread count, a precision and a block, but not every triple.
void on_any_number_of_threads(Pass pass, const std::vector<std::array<int, 3>>& shapes,
                              const std::array<Precision, 3>& precisions) {
  constexpr std::array kThreads = {1, 3, 13};
  constexpr std::array kBlocks = {std::pair{"swiglu", Kernel::best}, std::pair{"gelu", Kernel::best},
                                  std::pair{"bilinear", Kernel::unfused}};
  for (int i = 0; i < 9; ++i) {
    const int threads = kThreads[i / 3];
    const auto [name, kernel] = kBlocks[(i / 3 + i) % 3];
    const BlockType block = find_block_type(name).value_or(BlockType());
    use_threads(threads);
    for (const auto& [d, hidden, batch] : shapes) {
      expect_ours_right({d, hidden, batch, block, true, precisions[i % 3], pass, kernel, Cache::cold, threads});
    }
  }
}

TEST(Sharing, AnyNumberOfThreadsGivesTheRightAnswer) {
  on_any_number_of_threads(Pass::forward, {{40, 100, 1}, {33, 70, 131}, {300, 20, 650}, {20, 2500, 300}},
                           {Precision::f32, Precision::int8, Precision::q4_0});
}

// Between them, these share out rows and columns, and have several bands, segments, panels, patches and chunks.
TEST(Sharing, AnyNumberOfThreadsTrainsRight) {
  on_any_number_of_threads(Pass::train, {{40, 100, 1}, {1024, 1100, 5}, {450, 60, 15}, {450, 200, 531}, {20, 300, 170}},
                           {Precision::f32, Precision::f16, Precision::bf16});
}

}  // namespace
}  // namespace ffnbench::cpu

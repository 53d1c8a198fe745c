#include <gtest/gtest.h>

#include "cpu/cpu_block.h"
#include "cpu/thread_pool.h"
#include "cpu/training_block.h"
#include "tests/every_candidate.h"

namespace ffnbench::cpu {
namespace {

// The conformance suite has only as many threads as this machine has cores.
TEST(Sharing, AnyNumberOfThreadsGivesTheRightAnswer) {
  for (const int threads : {1, 3, 13}) {
    use_threads(threads);
    for (const auto& [d, hidden, batch] : {std::array{40, 100, 1}, {33, 70, 131}, {300, 20, 650}, {20, 2500, 300}}) {
      for (const Precision precision : {Precision::f32, Precision::int8, Precision::q4_0}) {
        const Case spec{.d = d, .hidden = hidden, .batch = batch, .precision = precision, .threads = threads};
        const Operands operands = make_operands(spec, 1);
        const auto block = make_block(spec, operands, 1);
        block->choose(candidates_of(offer_block(spec)).back());
        block->poison();
        block->run(0, 1);
        EXPECT_EQ(AnswerKey(spec, operands, 1).check(block->read(), 0).fault, "") << case_id(spec);
      }
    }
  }
}

// Between them, these share out rows and columns, and have several bands, segments, panels, patches and chunks.
TEST(Sharing, AnyNumberOfThreadsTrainsRight) {
  for (const int threads : {1, 3, 13}) {
    use_threads(threads);
    for (const auto& [d, hidden, batch] : {std::array{40, 100, 1}, {1024, 1100, 5}, {450, 200, 531}, {20, 300, 170}}) {
      for (const Precision precision : {Precision::f32, Precision::bf16}) {
        const Case spec{.d = d,
                        .hidden = hidden,
                        .batch = batch,
                        .bias = true,
                        .precision = precision,
                        .pass = Pass::train,
                        .threads = threads};
        const Operands operands = make_operands(spec, 1);
        const auto block = make_training_block(spec, operands, 1);
        block->choose({0});
        ASSERT_TRUE(block->info().implementation.starts_with("Highway"));
        block->poison();
        block->run(0, 1);
        EXPECT_EQ(AnswerKey(spec, operands, 1).check(block->read(), block->gradients(), 0).fault, "") << case_id(spec);
      }
    }
  }
}

}  // namespace
}  // namespace ffnbench::cpu

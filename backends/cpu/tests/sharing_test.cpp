#include <gtest/gtest.h>

#include "cpu/cpu_block.h"
#include "cpu/thread_pool.h"
#include "tests/every_candidate.h"

namespace ffnbench::cpu {
namespace {

// The conformance suite has only as many threads as this machine has cores.
TEST(Sharing, AnyNumberOfThreadsGivesTheRightAnswer) {
  for (const int threads : {1, 3, 13}) {
    use_threads(threads);
    for (const auto& [d, hidden, batch] : {std::array{40, 100, 1}, {33, 70, 131}, {300, 20, 650}}) {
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

}  // namespace
}  // namespace ffnbench::cpu

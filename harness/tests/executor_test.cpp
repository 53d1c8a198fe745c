#include "backend/executor.h"

#include "backend/host_engine.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

struct Log {
  int allocations = 0;
  std::vector<std::int64_t> packed_outputs;
};

// Its two candidates differ in their padding. Its steps do nothing.
class WatchedEngine : public HostEngine {
 public:
  explicit WatchedEngine(Log& log) : log_(&log) {}

  std::vector<Knob> knobs() const override { return {{"padding", {"8", "16"}}}; }
  Constraints constraints(const Choice& choice) const override {
    return {.width_multiple = choice.at(0) == 0 ? 8 : 16};
  }
  std::int64_t most_packed_bytes(const Tensor& /*weights*/, std::int64_t /*outputs*/) const override { return 1024; }

  std::unique_ptr<Memory> allocate(std::int64_t bytes) override {
    ++log_->allocations;
    return HostEngine::allocate(bytes);
  }

  Executable compile(const PassPlan& plan, const Choice& /*choice*/) override {
    const auto pack = [log = log_](const Panel& panel, Memory& /*memory*/) {
      log->packed_outputs.push_back(panel.outputs);
      return 1000;
    };
    Executable executable;
    for (const Matmul& op : plan.matmuls()) executable.packers[op.right.tensor] = {"any", pack};
    return executable;
  }

 private:
  Log* log_;
};

TEST(Executor, PacksAgainOnlyWhatChangesAndKeepsTheMemoryOfTheWeights) {
  const Case spec{3, 5, 2, block_named("relu")};
  Log log;
  const auto block = make_block(std::make_unique<WatchedEngine>(log), spec, make_operands(spec, 1), 4);
  block->choose({0});
  block->choose({0});
  EXPECT_EQ(log.allocations, 5);  // x, y, the hidden layer, and two of weights
  block->choose({1});
  EXPECT_EQ(log.allocations, 8);
  EXPECT_EQ(log.packed_outputs, (std::vector<std::int64_t>{8, 8, 16, 16}));
  EXPECT_EQ(block->info().weight_bytes, 2000);
  EXPECT_EQ(block->info().activation_bytes, 3 * 2 * 16 * 4);
}

}  // namespace
}  // namespace ffnbench

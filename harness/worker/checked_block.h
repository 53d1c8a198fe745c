#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "backend/backend.h"
#include "verify/answer_key.h"
#include "worker/stopwatch.h"

namespace ffnbench {

class WrongOutput : public std::runtime_error {
 public:
  explicit WrongOutput(const Verdict& verdict) : std::runtime_error(verdict.fault), error(verdict.error) {}
  std::optional<double> error;
};

// No time without a right answer: every way of timing a block poisons its buffers first, checks what the last
// pass left, and throws WrongOutput rather than return the times.
class CheckedBlock {
 public:
  CheckedBlock(Block& block, const AnswerKey& key) : block_(&block), key_(&key), stopwatch_(block) {}

  void choose(const Choice& choice);

  // Returns the seconds that a pass takes, for planning the samples. Nothing is read back, since a GPU would cool down
  // meanwhile, and then run the samples faster than it can keep up.
  double warm_up(const WarmUp& need);

  std::vector<Sample> sample(double seconds, int count);
  std::vector<Sample> single_calls(int count);

  const Verdict& worst() const { return worst_; }  // since `choose`
  int last_input() const { return stopwatch_.last_input(); }

 private:
  std::vector<Sample> checked(std::vector<Sample> samples);

  Block* block_;
  const AnswerKey* key_;
  Stopwatch stopwatch_;
  Verdict worst_;
};

}  // namespace ffnbench

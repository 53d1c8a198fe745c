#include "worker/checked_block.h"

#include <algorithm>

namespace ffnbench {

void CheckedBlock::choose(const Choice& choice) {
  error_ = 0;
  block_->choose(choice);
}

std::vector<Sample> CheckedBlock::sample(double seconds, int count) {
  block_->poison();
  return checked(stopwatch_.sample(seconds, count));
}

std::vector<Sample> CheckedBlock::single_calls(int count) {
  block_->poison();
  return checked(stopwatch_.single_calls(count));
}

std::vector<Sample> CheckedBlock::checked(std::vector<Sample> samples) {
  const Verdict verdict = key_->check(block_->read(), last_input());
  if (!verdict.fault.empty()) throw WrongOutput(verdict);
  error_ = std::max(error_, verdict.error.value_or(0));
  return samples;
}

}  // namespace ffnbench

#include "worker/checked_block.h"

#include <algorithm>

namespace ffnbench {

void CheckedBlock::choose(const Choice& choice) {
  worst_ = {};
  block_->choose(choice);
}

double CheckedBlock::warm_up(const WarmUp& need) { return stopwatch_.warm_up(need).device_us * 1e-6; }

std::vector<Sample> CheckedBlock::sample(double seconds, int count) {
  block_->poison();
  return checked(stopwatch_.sample(seconds, count));
}

std::vector<Sample> CheckedBlock::single_calls(int count) {
  block_->poison();
  return checked(stopwatch_.single_calls(count));
}

std::vector<Sample> CheckedBlock::checked(std::vector<Sample> samples) {
  const Verdict verdict = key_->check(block_->read(), block_->gradients(), last_input());
  if (!verdict.fault.empty()) throw WrongOutput(verdict);
  worst_.error = std::max(worst_.error, verdict.error);
  worst_.scaled |= verdict.scaled;
  return samples;
}

}  // namespace ffnbench

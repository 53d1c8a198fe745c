#include "worker/check_case.h"

#include "backend/progress.h"
#include "worker/candidate_search.h"
#include "worker/checked_block.h"
#include "worker/outcome.h"

namespace ffnbench {

void verify_passes(Block& block, const AnswerKey& key) {
  // The two runs end on different inputs, and on the two copies of the weights that are made from the first.
  constexpr std::int64_t kFirst = 4;
  for (const std::int64_t count : {1, 2}) {
    block.poison();
    block.run(kFirst, count);
    report_progress();
    const Verdict verdict =
        key.check(block.read(), block.gradients(), static_cast<int>((kFirst + count - 1) % kInputCount));
    if (!verdict.fault.empty()) throw WrongOutput(verdict);
  }
}

Reply check_case(Device& device, const Request& request) {
  const Case& spec = request.spec;
  std::optional<CandidateSearch> search;
  const Outcome outcome = outcome_of([&] {
    search.emplace(device.offer(spec).knobs, request.setbacks.value_or(Setbacks()));
    const Operands operands = make_operands(spec, request.options.seed);
    const AnswerKey key(spec, operands, request.options.seed);
    const std::unique_ptr<Block> block = device.build(spec, operands, kCheckedCopies);
    search->prepare(*block);
    search->cheapest([&](const Choice& choice) {
      block->choose(choice);
      verify_passes(*block, key);
      return 1.0;
    });
  });
  Checked checked{outcome.status, outcome.message};
  if (!search) return {.checked = checked};
  checked.passed.assign(search->working().begin(), search->working().end());
  checked.failed = search->lost();
  checked.failed.insert(checked.failed.end(), search->wrong().begin(), search->wrong().end());
  return {.checked = checked, .lost = search->failures()};
}

}  // namespace ffnbench

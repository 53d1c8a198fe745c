#include "worker/measure_ceiling.h"

#include <algorithm>
#include <utility>

#include "ffn/cost.h"
#include "support/host_limits.h"
#include "worker/memory_plan.h"
#include "worker/stopwatch.h"

namespace ffnbench {
namespace {

// On a shared machine a rate comes and goes with the neighbours' load, so a ceiling is the best of several tries.
double best_rate(Work& work, double amount_per_pass, double warm_up_s) {
  constexpr int kTries = 6;
  constexpr double kSecondsPerTry = 0.01;
  Stopwatch stopwatch(work);
  if (warm_up_s > 0) stopwatch.sample(warm_up_s, 1);
  const std::vector<double> times_us = values_of(stopwatch.sample(kSecondsPerTry, kTries), &Sample::device_us);
  return amount_per_pass / std::ranges::min(times_us) * 1e6;
}

// The vendor library may know instructions that a probe does not. A linear block is two of its products.
double library_rate(Device& device, Case spec, Limit limit) {
  constexpr std::int64_t kWidth = 2048;
  constexpr std::int64_t kTokensPerThread = 128;
  spec.d = spec.hidden = kWidth;
  spec.batch = limit == Limit::memory ? 1 : kTokensPerThread * std::max(spec.threads.value_or(64), 2);
  spec.block = {"linear", Activation::identity, false};
  spec.bias = false;
  spec.kernel = Kernel::library;
  spec.cache = limit == Limit::memory ? Cache::cold : Cache::warm;
  try {
    const Offer offer = device.offer(spec);
    const MemoryPlan plan = plan_memory(spec, offer, HostLimits().free_bytes());
    if (plan.warning) return 0;  // weights that stay in cache would flatter the memory
    const std::unique_ptr<Block> block = device.build(spec, make_operands(spec, 1), plan.weight_copies);
    block->choose(Choice(offer.knobs.size()));
    const std::int64_t amount = limit == Limit::memory ? traffic_bytes(spec) : flop_count(spec);
    return best_rate(*block, static_cast<double>(amount), offer.warm_up_seconds);
  } catch (const Unsupported&) {
    return 0;
  } catch (const OutOfMemory&) {
    return 0;
  }
}

}  // namespace

std::optional<double> measure_ceiling(Device& device, const Case& spec, Limit limit) {
  const Offer offer = device.offer(spec);
  const std::int64_t bytes = cold_bytes(offer.cache_bytes);
  if (limit == Limit::memory && bytes > usable_bytes(HostLimits().free_bytes())) return std::nullopt;

  double best = library_rate(device, spec, limit);
  double warm_up_s = offer.warm_up_seconds;  // for the first probe: the others follow it without a pause
  for (const Probe& probe : device.probes(spec, limit, bytes)) {
    best = std::max(best, best_rate(*probe.work, probe.amount_per_pass, std::exchange(warm_up_s, 0)));
  }
  return best > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace ffnbench

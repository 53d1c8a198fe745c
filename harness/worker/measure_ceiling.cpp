#include "worker/measure_ceiling.h"

#include <algorithm>

#include "ffn/cost.h"
#include "support/host_limits.h"
#include "worker/memory_plan.h"
#include "worker/stopwatch.h"

namespace ffnbench {
namespace {

// On a shared machine a rate comes and goes with the neighbours' load, so a ceiling is the best of several tries.
double best_rate(Work& work, double amount_per_pass, const WarmUp& warm_up) {
  constexpr int kTries = 6;
  constexpr double kSecondsPerTry = 0.01;
  Stopwatch stopwatch(work);
  stopwatch.warm_up(warm_up);
  const std::vector<double> times_us = values_of(stopwatch.sample(kSecondsPerTry, kTries), &Sample::device_us);
  return amount_per_pass / std::ranges::min(times_us) * 1e6;
}

// The vendor library may know instructions that a probe does not. A linear block is two of its products.
double library_rate(Device& device, Case spec, Limit limit) {
  constexpr std::int64_t kTokensPerThread = 128;
  spec.d = spec.hidden = spec.threads ? 2048 : 4096;  // a GPU needs more to fill it
  const std::int64_t many_tokens = spec.threads ? kTokensPerThread * std::max(*spec.threads, 2) : spec.d;
  spec.batch = limit == Limit::memory ? 1 : many_tokens;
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
    return best_rate(*block, static_cast<double>(amount_against(limit, spec)), offer.warm_up);
  } catch (const Unsupported&) {
    return 0;
  } catch (const OutOfMemory&) {
    return 0;
  }
}

}  // namespace

std::optional<MeasuredCeiling> measure_ceiling(Device& device, const Case& spec, Limit limit) {
  const Offer offer = device.offer(spec);
  const std::int64_t bytes = cold_bytes(offer.cache_bytes);
  const std::int64_t free_bytes = offer.own_free_bytes.value_or(HostLimits().free_bytes());
  if (limit == Limit::memory && bytes > usable_bytes(free_bytes)) return std::nullopt;

  double best = library_rate(device, spec, limit);
  const std::vector<Probe> probes = device.probes(spec, limit, bytes);
  const std::unique_ptr<Monitor> monitor = device.monitor(spec);
  for (const Probe& probe : probes) {
    const WarmUp warm_up = &probe == probes.data() ? offer.warm_up : WarmUp();  // the others follow without a pause
    best = std::max(best, best_rate(*probe.work, probe.amount_per_pass, warm_up));
  }
  const auto is_busy = [](const std::string& warning) { return warning.starts_with(Monitor::kBusy); };
  return MeasuredCeiling{best, std::ranges::any_of(monitor->warnings(), is_busy)};
}

}  // namespace ffnbench

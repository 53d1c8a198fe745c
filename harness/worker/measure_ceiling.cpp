#include "worker/measure_ceiling.h"

#include <algorithm>

#include "ffn/cost.h"
#include "results/statistics.h"
#include "support/host_limits.h"
#include "worker/busy.h"
#include "worker/memory_plan.h"
#include "worker/stopwatch.h"

namespace ffnbench {
namespace {

std::vector<double> try_passes_us(Work& work, const WarmUp& warm_up) {
  constexpr int kTries = 6;
  constexpr double kSecondsPerTry = 0.01;
  Stopwatch stopwatch(work);
  stopwatch.warm_up(warm_up);
  return values_of(stopwatch.sample(kSecondsPerTry, kTries), &Sample::device_us);
}

// On a shared machine a rate comes and goes with the neighbours' load, so a ceiling is the best of several tries.
double best_rate(Work& work, double amount_per_pass, const WarmUp& warm_up) {
  return amount_per_pass / std::ranges::min(try_passes_us(work, warm_up)) * 1e6;
}

bool has_room_for_probe(const Offer& offer, Limit limit) {
  if (limit != Limit::memory) return true;
  const auto fits = [&](std::int64_t free) { return cold_bytes(offer.cache_bytes) <= usable_bytes(free); };
  return (!offer.own_free_bytes || fits(*offer.own_free_bytes)) &&
         (!offer.shares_host_memory || fits(HostLimits().free_bytes()));
}

// The vendor library may know instructions that a probe does not. A linear block is two of its products.
double library_rate(Device& device, Case spec, Limit limit) {
  constexpr std::int64_t kTokensPerThread = 128;
  spec.d = spec.hidden = spec.threads ? 2048 : 4096;  // a GPU needs more to fill it
  const std::int64_t many_tokens = spec.threads ? kTokensPerThread * std::max(*spec.threads, 2) : spec.d;
  spec.batch = limit == Limit::memory ? 1 : many_tokens;
  spec.block = {"linear", Activation::identity, false};
  spec.bias = false;
  spec.pass = Pass::forward;
  // Runs are held to the peak of the fastest arithmetic that each kind of device multiplies them in.
  if (has_run_scales(traits_of(spec.precision).weights))
    spec.precision = spec.threads ? Precision::int8 : Precision::f16;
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
  if (!has_room_for_probe(offer, limit)) return std::nullopt;

  double best = library_rate(device, spec, limit);
  const std::vector<Probe> probes = device.probes(spec, limit, cold_bytes(offer.cache_bytes));
  const std::unique_ptr<Monitor> monitor = device.monitor(spec);
  for (const Probe& probe : probes) {
    const WarmUp warm_up = &probe == probes.data() ? offer.warm_up : WarmUp();  // the others follow without a pause
    best = std::max(best, best_rate(*probe.work, probe.amount_per_pass, warm_up));
  }
  return MeasuredCeiling{best, std::ranges::any_of(monitor->warnings(), says_busy)};
}

std::optional<double> time_probe_us(Device& device, Case spec, Limit limit) {
  const Offer offer = device.offer(spec);
  if (!has_room_for_probe(offer, limit)) return std::nullopt;
  spec.precision = Precision::f32;
  const std::vector<Probe> probes = device.probes(spec, limit, cold_bytes(offer.cache_bytes));
  const Probe& probe = probes.at(0);
  return median(try_passes_us(*probe.work, offer.warm_up)) / probe.amount_per_pass * 1e9;
}

}  // namespace ffnbench

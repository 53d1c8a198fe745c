#include "worker/measure_ceiling.h"

#include <algorithm>
#include <functional>

#include "results/statistics.h"
#include "spec/cost.h"
#include "support/host_limits.h"
#include "support/integers.h"
#include "worker/announcements.h"
#include "worker/checked_block.h"
#include "worker/memory_plan.h"
#include "worker/outcome.h"

namespace ffnbench {
namespace {

constexpr int kTries = 6;
constexpr double kSecondsPerTry = 0.01;

// `runner` is a Stopwatch or a CheckedBlock.
std::vector<double> try_passes_us(auto&& runner, const WarmUp& warm_up) {
  runner.warm_up(warm_up);
  return values_of(runner.sample(kSecondsPerTry, kTries), &Sample::device_us);
}

// On a shared machine a rate comes and goes with the neighbours' load, so a ceiling is the best of several tries.
double best_rate(auto&& runner, double amount_per_pass, const WarmUp& warm_up) {
  return amount_per_pass / std::ranges::min(try_passes_us(runner, warm_up)) * 1e6;
}

bool has_room_for_probe(const Offer& offer, Limit limit) {
  if (limit != Limit::memory) return true;
  const auto fits = [&](std::int64_t free) { return cold_bytes(offer.cache_bytes) <= usable_bytes(free); };
  return (!offer.own_free_bytes || fits(*offer.own_free_bytes)) &&
         (!offer.shares_host_memory || fits(HostLimits().free_bytes()));
}

// Runs the parts of a ceiling's work so that each one's failure, in this worker or an earlier one, costs only itself.
class Parts {
 public:
  explicit Parts(const Setbacks& setbacks) {
    for (const FailedTrial& failed : setbacks.failed) left_out.push_back({failed.trial.at(0), failed.reason});
  }

  // Whether it ran to its end.
  bool run(const std::string& name, const std::function<void()>& work) {
    if (std::ranges::count(left_out, name, &CandidateFault::candidate) > 0) return false;
    announce({name});
    try {
      const Outcome outcome = outcome_of(work);
      if (is_failure(outcome.status)) left_out.push_back({name, outcome.message.value_or("")});
      return outcome.status == Status::ok;
    } catch (const KernelFailure& failure) {
      left_out.push_back({name, failure.what()});
      return false;
    }
  }

  struct NamedProbe : Probe {
    std::string name;
  };

  std::vector<NamedProbe> make_probes(Device& device, const Case& spec, Limit limit, std::int64_t bytes) {
    std::vector<ProbeOffer> offers;
    run("the probes", [&] { offers = device.probes(spec, limit, bytes); });
    std::vector<NamedProbe> probes;
    for (const ProbeOffer& offer : offers) run(offer.name, [&] { probes.push_back({offer.make(), offer.name}); });
    return probes;
  }

  bool verify(const NamedProbe& probe) {
    return run(probe.name, [&] {
      if (!probe.verify) throw KernelFailure("it has no check of its result");
      if (!probe.verify()) throw KernelFailure("its result is wrong");
    });
  }

  std::vector<CandidateFault> left_out;
};

// The vendor library may know instructions that a probe does not. A linear block is two of its products.
double library_rate(Device& device, Case spec, Limit limit) {
  constexpr std::int64_t kTokensPerThread = 128;
  spec.d = spec.hidden = spec.threads ? 2048 : 4096;  // a GPU needs more to fill it
  const std::int64_t many_tokens = spec.threads ? kTokensPerThread * std::max(*spec.threads, 2) : spec.d;
  spec.batch = limit == Limit::memory ? 1 : many_tokens;
  spec.block = {"linear", Activation::identity, false};
  spec.bias = false;
  spec.pass = Pass::forward;
  // Block formats are compared with the peak of the arithmetic that they are multiplied in: int8 on a CPU, else f16.
  if (has_block_scales(spec.precision)) spec.precision = spec.threads ? Precision::int8 : Precision::f16;
  spec.kernel = Kernel::library;
  spec.cache = limit == Limit::memory ? Cache::cold : Cache::warm;
  const Offer offer = device.offer(spec);
  const MemoryPlan plan = plan_memory(spec, offer, HostLimits().free_bytes());
  if (plan.warning) return 0;  // weights that stay in cache would overstate the bandwidth
  const Operands operands = make_operands(spec, 1);
  const AnswerKey key(spec, operands, 1);
  const std::unique_ptr<Block> block = device.build(spec, operands, plan.weight_copies);
  CheckedBlock checked(*block, key);
  checked.choose(Choice(offer.knobs.size()));
  return best_rate(checked, static_cast<double>(amount_against(limit, spec)), offer.warm_up);
}

}  // namespace

std::optional<MeasuredCeiling> measure_ceiling(Device& device, const Case& spec, Limit limit,
                                               const Setbacks& setbacks) {
  const Offer offer = device.offer(spec);
  if (!offer.has_ceilings) return MeasuredCeiling();
  if (!has_room_for_probe(offer, limit)) return std::nullopt;

  Parts parts(setbacks);
  MeasuredCeiling ceiling;
  parts.run("the library's product", [&] { ceiling.per_s = library_rate(device, spec, limit); });
  const auto probes = parts.make_probes(device, spec, limit, cold_bytes(offer.cache_bytes));
  const std::unique_ptr<Monitor> monitor = device.monitor(spec);
  std::vector<double> rates(probes.size());
  WarmUp warm_up = offer.warm_up;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const auto time = [&] { rates[i] = best_rate(Stopwatch(*probes[i].work), probes[i].amount_per_pass, warm_up); };
    if (parts.run(probes[i].name, time)) warm_up = {};  // the others follow without a pause, and are verified after
  }
  ceiling.busy = std::ranges::count(monitor->warnings(), WarningKind::busy, &Warning::kind) > 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (parts.verify(probes[i])) ceiling.per_s = std::max(ceiling.per_s, rates[i]);
  }
  ceiling.left_out = parts.left_out;
  return ceiling;
}

Checked check_probes(Device& device, const Case& spec, Limit limit, const Setbacks& setbacks) {
  Parts parts(setbacks);
  Checked checked;
  for (const auto& probe : parts.make_probes(device, spec, limit, 2 * kMiB)) {
    if (parts.run(probe.name, [&] { probe.work->run(0, 2); }) && parts.verify(probe))
      checked.passed.push_back(probe.name);
  }
  checked.failed = parts.left_out;
  return checked;
}

std::optional<double> time_probe_us(Device& device, Case spec, Limit limit) {
  const Offer offer = device.offer(spec);
  if (!offer.has_ceilings || !has_room_for_probe(offer, limit)) return std::nullopt;
  spec.precision = Precision::f32;
  Parts parts({});
  const auto probes = parts.make_probes(device, spec, limit, cold_bytes(offer.cache_bytes));
  if (probes.empty() || !parts.left_out.empty()) return std::nullopt;  // another probe's time would not compare
  const auto& probe = probes.front();
  const double us = median(try_passes_us(Stopwatch(*probe.work), offer.warm_up)) / probe.amount_per_pass * 1e9;
  return parts.verify(probe) ? std::optional(us) : std::nullopt;
}

}  // namespace ffnbench

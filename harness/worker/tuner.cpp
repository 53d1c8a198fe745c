#include "worker/tuner.h"

#include <algorithm>

namespace ffnbench {
namespace {

constexpr int kSamplesPerCandidate = 5;
constexpr double kShareOfTime = 0.1;  // for each candidate
constexpr double kHopeless = 1.5;
constexpr double kSlowestStartUs = 50e3;  // that a first pass may spend on compiling, or lose to a hiccup

double time_briefly(CheckedBlock& block, double time_s, std::optional<double> best_us) {
  const double budget_us = time_s * kShareOfTime * 1e6;
  const auto is_long = [&](double us) { return us > budget_us / 2; };
  const auto one_pass_us = [&] { return block.single_calls(1).front().device_us; };
  double pass_us = one_pass_us();
  // A long pass is a sample in itself, unless it was only slow to start.
  if (is_long(pass_us)) {
    if (best_us && pass_us > *best_us * kHopeless + kSlowestStartUs) return pass_us;
    pass_us = std::min(pass_us, one_pass_us());
    if (is_long(pass_us)) return pass_us;
  }
  const int count = static_cast<int>(std::min<double>(budget_us / pass_us, kSamplesPerCandidate));
  return std::ranges::min(values_of(block.sample(budget_us * 1e-6 / count, count), &Sample::device_us));
}

}  // namespace

Choice tune(CheckedBlock& block, CandidateSearch& search, const Offer& offer, double time_s) {
  const bool has_choice = std::ranges::any_of(offer.knobs, [](const Knob& knob) { return knob.options.size() > 1; });
  std::optional<double> best_us;
  return search.cheapest([&](const Choice& choice) {
    if (!has_choice) return 0.0;
    block.choose(choice);
    // Otherwise the first candidate, and any that took long to pack or compile, would be timed at a low clock speed.
    if (!best_us || Stopwatch::has_rested()) block.warm_up(offer.warm_up);
    const double us = time_briefly(block, time_s, best_us);
    best_us = std::min(us, best_us.value_or(us));
    return us;
  });
}

std::vector<Pick> to_picks(const Choice& choice, const Offer& offer) {
  std::vector<Pick> picks;
  picks.reserve(choice.size());
  for (std::size_t i = 0; i < choice.size(); ++i) picks.push_back({choice[i], offer.knobs[i].options[choice[i]]});
  return picks;
}

Choice to_choice(const std::vector<Pick>& picks, const Offer& offer) {
  constexpr const char* kGone = "the candidate that was chosen earlier is not on offer";
  if (picks.size() != offer.knobs.size()) throw Unsupported(kGone);
  Choice choice;
  for (const auto& [index, option] : picks) {
    const std::vector<std::string>& options = offer.knobs[choice.size()].options;
    const bool in_place = index < options.size() && options[index] == option;
    choice.push_back(in_place ? index : std::ranges::find(options, option) - options.begin());
    if (choice.back() == options.size()) throw Unsupported(kGone);
  }
  return choice;
}

}  // namespace ffnbench

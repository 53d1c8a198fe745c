#include "worker/tuner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>

namespace ffnbench {
namespace {

constexpr int kSamplesPerCandidate = 5;
constexpr double kShareOfTime = 0.1;      // for each candidate
constexpr double kWorthSwitching = 0.98;  // a closer race is noise, and would make the choice vary from run to run
constexpr double kHopeless = 1.5;
constexpr double kSlowestStartUs = 50e3;  // that a first pass may spend on compiling, or lose to a hiccup

std::string describe(const std::vector<Knob>& knobs, const Choice& choice) {
  std::vector<std::string> parts;
  parts.reserve(knobs.size());
  for (std::size_t i = 0; i < knobs.size(); ++i) parts.push_back(knobs[i].name + '=' + knobs[i].options[choice[i]]);
  return fmt::to_string(fmt::join(parts, ", "));
}

// Steps like an odometer; false once every choice has been seen.
bool advance(const std::vector<Knob>& knobs, Choice& choice) {
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    if (++choice[i] < knobs[i].options.size()) return true;
    choice[i] = 0;
  }
  return false;
}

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

Choice tune(CheckedBlock& block, const Offer& offer, double time_s, std::vector<std::string>& warnings) {
  const std::vector<Knob>& knobs = offer.knobs;
  Choice best(knobs.size());
  if (std::ranges::all_of(knobs, [](const Knob& knob) { return knob.options.size() == 1; })) return best;

  std::exception_ptr failure;
  std::vector<Choice> tried;
  std::optional<double> best_us;
  const auto attempt = [&](const Choice& choice) -> std::optional<double> {
    if (std::ranges::count(tried, choice) > 0) return std::nullopt;
    tried.push_back(choice);
    try {
      block.choose(choice);
      // Or the first candidate, and any that took long to pack or compile, would lose to a cold clock.
      if (!best_us || Stopwatch::has_rested()) block.warm_up(offer.warm_up);
      return time_briefly(block, time_s, best_us);
    } catch (const WrongOutput& wrong) {
      warnings.push_back(fmt::format("{} ({}): {}", kDroppedCandidate, describe(knobs, choice), wrong.what()));
      failure = std::current_exception();
    } catch (const Unsupported&) {
      if (!failure) failure = std::current_exception();
    }
    return std::nullopt;
  };

  // One knob at a time needs a correct block to start from, and the first options need not be one.
  while (!(best_us = attempt(best))) {
    if (!advance(knobs, best)) std::rethrow_exception(failure);
  }
  for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
    Choice candidate = best;
    for (candidate[knob] = 0; candidate[knob] < knobs[knob].options.size(); ++candidate[knob]) {
      if (const auto us = attempt(candidate); us && *us < *best_us * kWorthSwitching) {
        best_us = us;
        best = candidate;
      }
    }
  }
  return best;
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

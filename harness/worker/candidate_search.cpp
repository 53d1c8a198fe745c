#include "worker/candidate_search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "worker/announcements.h"
#include "worker/checked_block.h"

namespace ffnbench {
namespace {

constexpr double kWorthSwitching = 0.98;  // a closer race is noise, and would make the choice vary from run to run

std::string name_of(const Trial& trial) { return fmt::to_string(fmt::join(trial, ", ")); }

std::string candidate_of(const Knob& knob, std::size_t option) { return knob.name + '=' + knob.options[option]; }

// Steps like an odometer; false once every choice has been seen.
bool advance(const std::vector<Knob>& knobs, Choice& choice) {
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    if (++choice[i] < knobs[i].options.size()) return true;
    choice[i] = 0;
  }
  return false;
}

}  // namespace

CandidateSearch::CandidateSearch(std::vector<Knob> knobs, Setbacks setbacks)
    : knobs_(std::move(knobs)), setbacks_(std::move(setbacks)) {
  std::erase_if(setbacks_.failed, [](const FailedTrial& failed) { return failed.trial.empty(); });
  workers_lost_ = setbacks_.failed.size();
}

void CandidateSearch::prepare(Block& block) const {
  if (!setbacks_.compile_ahead) return;
  announce({});
  block.prepare_candidates();
}

Trial CandidateSearch::trial_of(const Choice& choice) const {
  Trial trial;
  for (std::size_t i = 0; i < knobs_.size(); ++i) trial.push_back(candidate_of(knobs_[i], choice[i]));
  return trial;
}

bool CandidateSearch::has_failed(const Choice& choice) const {
  return std::ranges::count(setbacks_.failed, trial_of(choice), &FailedTrial::trial) > 0;
}

Trial CandidateSearch::suspects_in(const Trial& trial) const {
  Trial suspects = trial;
  std::erase_if(suspects, [&](const std::string& candidate) { return working_.contains(candidate); });
  return suspects.empty() ? trial : suspects;
}

bool CandidateSearch::is_ruled_out(const Choice& choice) const {
  const Trial trial = trial_of(choice);
  const auto has = [&](const std::string& candidate) { return std::ranges::count(trial, candidate) > 0; };
  return std::ranges::any_of(setbacks_.barred, [&](const auto& barred) { return has(barred.first); }) ||
         std::ranges::any_of(setbacks_.failed, [&](const FailedTrial& failed) {
           return std::ranges::all_of(suspects_in(failed.trial), has);
         });
}

std::optional<double> CandidateSearch::attempt(const Choice& choice, const Cost& cost) {
  if (is_ruled_out(choice) || !tried_.insert(choice).second) return std::nullopt;
  const Trial trial = trial_of(choice);
  announce(trial);
  try {
    const double result = cost(choice);
    working_.insert(trial.begin(), trial.end());
    return result;
  } catch (const WrongOutput& wrong) {
    wrong_.push_back({name_of(trial), wrong.what()});
    wrong_output_ = std::current_exception();
  } catch (const KernelFailure& failure) {
    setbacks_.failed.push_back({trial, Status::crashed, failure.what()});
  } catch (const std::bad_alloc&) {
    setbacks_.failed.push_back({trial, Status::out_of_memory, "an allocation failed"});
  } catch (const Unsupported&) {
    if (!unsupported_) unsupported_ = std::current_exception();
  }
  return std::nullopt;
}

// First all knobs turn together, which gets past a family of bad kernels in as many steps as it has members and leaves
// no candidate untried. The other combinations follow, up to a bound, and while they have cost only a few workers.
std::vector<Choice> CandidateSearch::starting_points() const {
  constexpr std::size_t kMostChoices = 256;
  constexpr std::size_t kMostWorkersLost = 16;
  std::vector<std::vector<std::size_t>> allowed(knobs_.size());
  std::size_t longest = 1;
  for (std::size_t i = 0; i < knobs_.size(); ++i) {
    for (std::size_t option = 0; option < knobs_[i].options.size(); ++option) {
      if (!setbacks_.barred.contains(candidate_of(knobs_[i], option))) allowed[i].push_back(option);
    }
    if (allowed[i].empty()) return {};
    longest = std::max(longest, allowed[i].size());
  }
  std::vector<Choice> choices(longest);
  for (std::size_t step = 0; step < longest; ++step) {
    for (const auto& options : allowed) choices[step].push_back(options[std::min(step, options.size() - 1)]);
  }
  for (Choice choice(knobs_.size());
       workers_lost_ < kMostWorkersLost && choices.size() < kMostChoices && advance(knobs_, choice);) {
    choices.push_back(choice);
  }
  return choices;
}

Choice CandidateSearch::cheapest(const Cost& cost) {
  Choice best;
  std::optional<double> least;
  for (const Choice& start : starting_points()) {
    best = start;
    least = attempt(best, cost);
    if (least) break;
  }
  if (!least) give_up();
  for (std::size_t knob = 0; knob < knobs_.size(); ++knob) {
    Choice other = best;
    for (other[knob] = 0; other[knob] < knobs_[knob].options.size(); ++other[knob]) {
      if (const auto its = attempt(other, cost); its && *its < *least * kWorthSwitching) {
        least = its;
        best = other;
      }
    }
  }
  return best;
}

void CandidateSearch::give_up() const {
  if (wrong_output_) std::rethrow_exception(wrong_output_);
  if (!setbacks_.failed.empty())
    throw NoCandidateLeft(setbacks_.failed.front().status, setbacks_.failed.front().reason);
  if (unsupported_) std::rethrow_exception(unsupported_);
  throw NoCandidateLeft(Status::crashed, "its candidates have all failed in other cases");
}

std::vector<CandidateFault> CandidateSearch::failures() const {
  std::vector<CandidateFault> faults;
  for (const FailedTrial& failed : setbacks_.failed) {
    if (!is_failure(failed.status)) continue;  // a lack of memory is the case's, and no reason to bar a candidate
    const std::string name = name_of(suspects_in(failed.trial));
    if (std::ranges::count(faults, name, &CandidateFault::candidate) == 0) faults.push_back({name, failed.reason});
  }
  return faults;
}

std::vector<CandidateFault> CandidateSearch::lost() const {
  std::vector<CandidateFault> faults;
  for (const FailedTrial& failed : setbacks_.failed) {
    const std::string name = name_of(suspects_in(failed.trial));
    if (std::ranges::count(faults, name, &CandidateFault::candidate) == 0) faults.push_back({name, failed.reason});
  }
  for (const Knob& knob : knobs_) {
    for (std::size_t option = 0; option < knob.options.size(); ++option) {
      const auto barred = setbacks_.barred.find(candidate_of(knob, option));
      if (barred != setbacks_.barred.end())
        faults.push_back({barred->first, "it failed twice before: " + barred->second});
    }
  }
  return faults;
}

}  // namespace ffnbench

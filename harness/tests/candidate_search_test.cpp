#include "worker/candidate_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runner/deadline.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

struct Death {
  Trial trial;
};

// Plays the runner: a choice with a bad candidate ends the search, and a new one starts with what is known.
struct Campaign {
  Campaign(const std::vector<Knob>& knobs, const std::set<std::string>& bad, Setbacks setbacks = {}) {
    for (;;) {
      CandidateSearch search(knobs, setbacks);
      try {
        best = search.trial_of(search.cheapest([&](const Choice& choice) {
          const Trial trial = search.trial_of(choice);
          tried.insert(trial.begin(), trial.end());
          if (std::ranges::any_of(trial, [&](const auto& each) { return bad.contains(each); })) throw Death{trial};
          double cost = 1;
          for (const std::size_t option : choice) cost /= static_cast<double>(option + 1);  // the last are the best
          return cost;
        }));
      } catch (const Death& death) {
        setbacks.failed.push_back({death.trial, Status::timeout, "it died"});
        continue;
      } catch (const NoCandidateLeft& none) {
        status = none.status;
      }
      deaths = setbacks.failed.size();
      for (const CandidateFault& fault : search.lost()) lost.insert(fault.candidate);
      return;
    }
  }

  Trial best;
  Status status = Status::ok;
  std::size_t deaths = 0;
  std::set<std::string> tried;
  std::set<std::string> lost;
};

std::vector<Knob> knobs_of(const std::vector<int>& sizes) {
  std::vector<Knob> knobs;
  for (const int size : sizes) {
    Knob& knob = knobs.emplace_back(Knob{std::string(1, static_cast<char>('a' + knobs.size())), {}});
    for (int option = 0; option < size; ++option) knob.options.push_back(fmt::to_string(option));
  }
  return knobs;
}

RC_GTEST_PROP(Search, FindsTheBestThatWorksAndNamesExactlyTheRest, ()) {
  const auto size = [] { return *rc::gen::resize(100, rc::gen::inRange(1, 5)); };
  const std::vector<Knob> knobs = knobs_of({size(), size()});
  std::set<std::string> bad;
  Trial best;
  for (const Knob& knob : knobs) {
    const std::string spared = *rc::gen::elementOf(knob.options);
    best.emplace_back();
    for (const std::string& option : knob.options) {
      if (option != spared && *rc::gen::resize(100, rc::gen::arbitrary<bool>())) {
        bad.insert(knob.name + '=' + option);
      } else {
        best.back() = knob.name + '=' + option;
      }
    }
  }
  const Campaign campaign(knobs, bad);
  RC_ASSERT(campaign.best == best);
  std::set<std::string> named;  // a choice with two bad candidates is named whole as well
  std::ranges::copy_if(campaign.lost, std::inserter(named, named.end()),
                       [](const std::string& name) { return name.find(',') == std::string::npos; });
  RC_ASSERT(named == bad);
}

TEST(Search, LosesFewWorkersToOneBadCandidate) {
  for (const char* bad : {"a=0", "b=0", "a=7", "b=14"}) {
    const Campaign campaign(knobs_of({15, 15}), {bad});
    EXPECT_LE(campaign.deaths, 2U) << bad;
    EXPECT_EQ(campaign.lost, std::set<std::string>{bad});
  }
}

TEST(Search, GivesUpOnlyAfterTryingEveryCandidate) {
  const std::vector<Knob> knobs = knobs_of({20, 4, 4, 4, 4, 4});
  const Campaign campaign(knobs, {"f=0", "f=1", "f=2", "f=3"});
  EXPECT_EQ(campaign.status, Status::timeout);
  EXPECT_EQ(campaign.tried.size(), 40U);
  EXPECT_EQ(campaign.deaths, 20U);
}

TEST(Search, NeverTriesABarredCandidate) {
  const Campaign campaign(knobs_of({3, 3}), {},
                          {.barred = {{"a=2", "it died"}, {"b=0", "it died"}, {"c=0", "it died"}}});
  EXPECT_EQ(campaign.best, (Trial{"a=1", "b=2"}));
  EXPECT_EQ(campaign.tried, (std::set<std::string>{"a=0", "a=1", "b=1", "b=2"}));
  EXPECT_EQ(campaign.lost, (std::set<std::string>{"a=2", "b=0"}));
  EXPECT_EQ(Campaign(knobs_of({1}), {}, {.barred = {{"a=0", "it died"}}}).status, Status::crashed);
}

TEST(Deadlines, CountNoTimeInWhichTheRunnerSlept) {
  using std::chrono::milliseconds;
  AwakeClock::Time now;
  AwakeClock clock(now);
  EXPECT_DOUBLE_EQ(clock.tick(now += milliseconds(100)), 0.1);
  EXPECT_DOUBLE_EQ(clock.tick(now += std::chrono::hours(8)), 0.6);
  EXPECT_DOUBLE_EQ(clock.tick(now += milliseconds(100)), 0.7);
}

}  // namespace
}  // namespace ffnbench

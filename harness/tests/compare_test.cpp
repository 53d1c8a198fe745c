// The gate's statistics on seeded synthetic rounds, and its rules for one case.

#include <cmath>
#include <numbers>

#include "analysis/gate/case_comparison.h"
#include "analysis/gate/interval.h"
#include "results/rounds.h"
#include "support/random_bits.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

using Times = std::vector<double>;

struct Noise {
  const char* name;
  double deviation;
  double outlier_share = 0;  // of measurements, which take up to three times as long
  double drift = 0;          // from each measurement to the next
};

constexpr Noise kCalm{"calm", 0.01};
constexpr Noise kRough{"rough", 0.10};
constexpr Noise kOutliers{"outliers", 0.01, 0.05};
constexpr Noise kDrift{"drift", 0.01, 0, 0.02};
constexpr Noise kEverything{"everything", 0.03, 0.1, 0.005};

class Machine {
 public:
  Machine(Noise noise, std::uint64_t seed) : noise_(noise), seed_(random_bits(1, seed)) {}

  double measure(double us) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
    const double outlier = uniform() < noise_.outlier_share ? 1 + 2 * uniform() : 1;
    speed_ *= 1 + noise_.drift;
    return us * std::exp(noise_.deviation * normal) * outlier * speed_;
  }

  Times measure(double us, int rounds) {
    Times times(rounds);
    for (double& time : times) time = measure(us);
    return times;
  }

 private:
  double uniform() { return (static_cast<double>(random_bits(seed_, drawn_++) >> 11) + 0.5) * 0x1p-53; }

  Noise noise_;
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
  double speed_ = 1;
};

Record with_rounds(const Times& rounds_us) {
  std::vector<Record> rounds(rounds_us.size());
  for (std::size_t i = 0; i < rounds.size(); ++i) set_times(rounds[i], {rounds_us[i]}, {rounds_us[i]});
  return combine_rounds(rounds);
}

Record with_samples(const Times& samples_us) {
  Record record;
  set_times(record, samples_us, samples_us);
  return record;
}

Times scaled(Times times, double factor) {
  for (double& time : times) time *= factor;
  return times;
}

CaseVerdict verdict(const Record& base, const Record& next, const Criteria& criteria = {}) {
  return compare_case(&base, &next, criteria).verdict;
}

int count_of(int trials, auto happens) {
  int count = 0;
  for (int seed = 0; seed < trials; ++seed) count += happens(seed) ? 1 : 0;
  return count;
}

// As `compare --paired` goes about one of four cases, with time for 30 rounds.
CaseVerdict paired_verdict(Noise noise, int seed, double slowdown) {
  const Criteria criteria{.cases = 4, .paired = true};
  Machine machine(noise, seed);
  Times base;
  Times next;
  CaseComparison row;
  for (int round = 0; round < 30; ++round) {
    if (round % 2 == 1) next.push_back(machine.measure(100 * slowdown));
    base.push_back(machine.measure(100));
    if (round % 2 == 0) next.push_back(machine.measure(100 * slowdown));
    if (round + 1 < kLeastRounds) continue;
    const Record before = with_rounds(base);
    const Record after = with_rounds(next);
    row = compare_case(&before, &after, criteria);
    if (!is_undecided(row, criteria.threshold)) break;
  }
  return row.verdict;
}

TEST(Interval, MatchesWelchsAndStudents) {
  // Logarithms -1, 0, 1 against 1, 2, 3. Half of the risk goes to the plain mean: t is 2.776 at 4 degrees of freedom.
  const Times base = {1 / std::numbers::e, 1, std::numbers::e};
  const RatioEstimate apart = estimate_from_rounds(base, scaled(base, std::exp(2.0)), 0.1);
  EXPECT_NEAR(std::log(apart.ratio), 2, 1e-9);
  EXPECT_NEAR(std::log(apart.high), 2 + 2.7764 * std::sqrt(2.0 / 3), 1e-3);
  const RatioEstimate paired = estimate_from_pairs(Times{1, 1, 1}, base, 0.1);
  EXPECT_NEAR(std::log(paired.low), -4.3027 / std::sqrt(3.0), 1e-3);
}

TEST(Interval, HoldsTheTrueRatioAsOftenAsItClaims) {
  for (const Noise& noise : {kCalm, kRough, kOutliers}) {
    for (const int rounds : {3, 5, 12}) {
      for (const auto estimate : {estimate_from_rounds, estimate_from_pairs}) {
        const int misses = count_of(1000, [&](int seed) {
          Machine machine(noise, seed);
          const Times base = machine.measure(100, rounds);
          const RatioEstimate found = estimate(base, machine.measure(120, rounds), 0.05);
          return found.low > 1.2 || found.high < 1.2;
        });
        EXPECT_LE(misses, 50) << noise.name << ", " << rounds;
      }
    }
  }
}

RC_GTEST_PROP(Interval, IsOrderedAndTurnsOverWithItsSides, (bool paired)) {
  const auto times = rc::gen::container<Times>(*rc::gen::inRange<std::size_t>(3, 12),
                                               rc::gen::cast<double>(rc::gen::inRange(100, 150)));
  const Times base = *times;
  const Times next = *times;
  const auto estimate = paired ? estimate_from_pairs : estimate_from_rounds;
  const RatioEstimate forward = estimate(base, next, 0.05);
  const RatioEstimate backward = estimate(next, base, 0.05);
  RC_ASSERT(forward.low <= forward.ratio);
  RC_ASSERT(forward.ratio <= forward.high);
  RC_ASSERT(std::abs(forward.ratio * backward.ratio - 1) < 1e-9);
  RC_ASSERT(std::abs(forward.high / forward.low / (backward.high / backward.low) - 1) < 1e-6);
}

TEST(Gate, SharesItsRiskAmongTheCases) {
  const auto false_alarms = [](std::size_t corrected_for) {
    return count_of(100, [&](int seed) {
      Machine machine(kRough, seed);
      return count_of(50, [&](int /*case*/) {
               const Record base = with_rounds(machine.measure(100, 5));
               return verdict(base, with_rounds(machine.measure(100, 5)), {.cases = corrected_for}) ==
                      CaseVerdict::slower;
             }) > 0;
    });
  };
  EXPECT_LE(false_alarms(50), 5);
  EXPECT_GT(false_alarms(1), 25);
}

TEST(Gate, CatchesTenPercentInFiveCalmRounds) {
  const int caught = count_of(200, [](int seed) {
    Machine machine(kCalm, seed);
    const Record base = with_rounds(machine.measure(100, 5));
    return verdict(base, with_rounds(machine.measure(110, 5)), {.cases = 24}) == CaseVerdict::slower;
  });
  EXPECT_GE(caught, 190);
}

TEST(Gate, LooksPastOneDisturbedRound) {
  const Record base = with_rounds({100, 101, 99, 100.5, 99.5});
  EXPECT_EQ(verdict(base, with_rounds({100, 101, 300, 100.5, 99.5})), CaseVerdict::unchanged);
  EXPECT_EQ(verdict(base, with_rounds({110, 111, 300, 110.5, 109.5})), CaseVerdict::slower);
}

TEST(Gate, NeedsBothTheThresholdAndTheInterval) {
  const Times rounds = {100, 100.1, 99.9, 100, 100.1};
  const Record base = with_rounds(rounds);
  EXPECT_EQ(verdict(base, with_rounds(scaled(rounds, 1.04))), CaseVerdict::unchanged);
  EXPECT_EQ(verdict(base, with_rounds(scaled(rounds, 1.04)), {.threshold = 0.03}), CaseVerdict::slower);
  EXPECT_EQ(verdict(base, with_rounds({90, 150, 120, 95, 140})), CaseVerdict::too_noisy);
  EXPECT_EQ(verdict(base, with_rounds(scaled(rounds, 0.9))), CaseVerdict::faster);
}

TEST(Gate, BlamesTheMachineIfTheProbeSlowedAsMuch) {
  const auto with_probe = [](double case_factor, double probe_factor) {
    Record record = with_rounds(scaled({100, 101, 99}, case_factor));
    record.round_compute_probe_us = Times{50, 50, 50};
    record.round_memory_probe_us = scaled({70, 70, 70}, probe_factor);
    return record;
  };
  EXPECT_EQ(verdict(with_probe(1, 1), with_probe(1.3, 1.28)), CaseVerdict::too_noisy);
  EXPECT_EQ(verdict(with_probe(1, 1), with_probe(1.3, 1.1)), CaseVerdict::slower);
  EXPECT_EQ(verdict(with_rounds({100, 101, 99}), with_probe(1.3, 1.28)), CaseVerdict::slower);
}

TEST(Gate, BelievesABusyRunOnlyIfItsFastestSampleIsSlower) {
  const auto busy = [](const Times& samples_us) {
    Record record = with_samples(samples_us);
    record.busy_rounds = 1;
    return record;
  };
  const Times samples = {68, 69, 68, 70, 69};
  EXPECT_EQ(verdict(busy(samples), busy({229, 231, 69, 228, 230})), CaseVerdict::too_noisy);
  EXPECT_EQ(verdict(with_samples(samples), busy(scaled(samples, 2))), CaseVerdict::too_noisy);
  EXPECT_EQ(verdict(busy(samples), busy(scaled(samples, 2))), CaseVerdict::slower);
}

RC_GTEST_PROP(Gate, PassesARunAgainstItselfAndFailsOneTwiceAsSlow, (std::uint64_t seed)) {
  const Criteria criteria{.cases = *rc::gen::inRange<std::size_t>(1, 10'000)};
  const Times samples = Machine(*rc::gen::element(kCalm, kRough, kOutliers, kDrift), seed).measure(100, 20);
  RC_ASSERT(verdict(with_samples(samples), with_samples(samples), criteria) == CaseVerdict::unchanged);
  RC_ASSERT(verdict(with_samples(samples), with_samples(scaled(samples, 2)), criteria) == CaseVerdict::slower);
}

TEST(Gate, DoesNotTakeSteadySamplesForSteadyRounds) {
  EXPECT_EQ(verdict(with_samples(Times(20, 100)), with_samples(Times(20, 108))), CaseVerdict::too_noisy);
}

TEST(Gate, JudgesMemoryOnlyForOneImplementation) {
  const auto holding = [](std::int64_t bytes, const char* implementation) {
    Record record = with_samples({100});
    record.memory_bytes = bytes;
    record.implementation = implementation;
    return record;
  };
  EXPECT_EQ(verdict(holding(1000, "a"), holding(1060, "a")), CaseVerdict::larger);
  EXPECT_EQ(verdict(holding(1000, "a"), holding(1040, "a")), CaseVerdict::unchanged);
  EXPECT_EQ(verdict(holding(1000, "a"), holding(2000, "b")), CaseVerdict::unchanged);
}

TEST(Gate, KnowsADroppedCandidateByItsNameAndNotItsError) {
  const auto dropping = [](const char* candidate) {
    Record record = with_samples({100});
    record.warnings = {read_warning(std::string("dropped a wrong candidate") + candidate)};
    return record;
  };
  EXPECT_EQ(verdict(dropping(" (up=a): error 0.5"), dropping(" (up=a): error 0.6")), CaseVerdict::unchanged);
  EXPECT_EQ(verdict(dropping(" (up=ab): error 0.5"), dropping(" (up=a): error 0.5")), CaseVerdict::wrong_candidate);
}

TEST(Gate, TreatsANewlyLostCandidateAsAWrongOne) {
  const auto losing = [](const char* candidate) {
    Record record = with_samples({100});
    record.warnings = {read_warning(std::string("lost a candidate") + candidate)};
    return record;
  };
  EXPECT_EQ(verdict(with_samples({100}), losing(" (up=a): signal 11")), CaseVerdict::wrong_candidate);
  EXPECT_EQ(verdict(losing(" (up=a): signal 11"), losing(" (up=a): it failed twice before")), CaseVerdict::unchanged);
  EXPECT_EQ(verdict(losing(" (up=b): signal 11"), losing(" (up=a): signal 11")), CaseVerdict::wrong_candidate);
}

TEST(PairedGate, RarelyCriesWolfHoweverOftenItLooks) {
  for (const Noise& noise : {kCalm, kRough, kOutliers, kDrift, kEverything}) {
    const int alarms = count_of(400, [&](int seed) { return paired_verdict(noise, seed, 1) == CaseVerdict::slower; });
    EXPECT_LE(4 * alarms, 400 / 40) << noise.name;  // one run in 40, of four cases each
  }
}

TEST(PairedGate, NeedsTenPairsBesideOtherProcesses) {
  const auto judged = [](int pairs, double ratio) {
    const Record base = with_rounds(Times(pairs, 100));
    Record next = with_rounds(Times(pairs, 100 * ratio));
    next.busy_rounds = pairs;
    return compare_case(&base, &next, {.paired = true});
  };
  EXPECT_EQ(judged(3, 2.2).verdict, CaseVerdict::too_noisy);
  EXPECT_TRUE(is_undecided(judged(3, 0.4), 0.05));
  EXPECT_EQ(judged(3, 1).verdict, CaseVerdict::unchanged);
  EXPECT_EQ(judged(10, 1.1).verdict, CaseVerdict::slower);
}

TEST(PairedGate, DoesNotPassWhatMayBeTwiceAsSlow) {
  const Record base = with_rounds({35, 80, 36, 78, 35});
  EXPECT_EQ(verdict(base, with_rounds({79, 36, 36, 35, 81}), {.paired = true}), CaseVerdict::too_noisy);
}

TEST(PairedGate, DecidesAndCatchesTenPercentThroughDriftAndOutliers) {
  for (const Noise& noise : {kCalm, kOutliers, kDrift}) {
    const auto count = [&](double slowdown, CaseVerdict wanted) {
      return count_of(200, [&](int seed) { return paired_verdict(noise, seed, slowdown) == wanted; });
    };
    EXPECT_GE(count(1, CaseVerdict::unchanged), 190) << noise.name;
    EXPECT_GE(count(1.1, CaseVerdict::slower), 190) << noise.name;
  }
}

}  // namespace
}  // namespace ffnbench

#include <algorithm>
#include <chrono>
#include <thread>

#include "spec/cost.h"
#include "support/integers.h"
#include "tests/fake/fake_device.h"
#include "tests/helpers.h"
#include "worker/measure_case.h"
#include "worker/measure_ceiling.h"
#include "worker/memory_plan.h"
#include "worker/tuner.h"

namespace ffnbench {
namespace {

using fake::Candidate;
using fake::FakeDevice;
using fake::Fault;

const Case kCase{64, 96, 4};

Record measure_among(const std::vector<Candidate>& candidates, double time_s = 0.3) {
  FakeDevice device({.candidates = [=](const Case&) { return candidates; }});
  return measure_case(device, kCase, {.time_s = time_s});
}

TEST(Measuring, ReportsTheDevicesTimeForOnePass) {
  const Record record = measure_among({{250}});
  ASSERT_EQ(record.status, Status::ok);
  EXPECT_NEAR(record.latency_us.value_or(0), 250, 1e-6);
  EXPECT_NEAR(record.call_latency_us.value_or(0), 250 + fake::kLaunchUs, 1e-6);
  EXPECT_NEAR(record.call_latency_p99_us.value_or(0), 250 + fake::kLaunchUs, 1e-6);
  EXPECT_NEAR(record.tokens_per_s.value_or(0), 16'000, 1e-3);
  EXPECT_NEAR(record.tflops.value_or(0), 2.0 * 3 * 64 * 96 * 4 / 250e6, 1e-12);
  EXPECT_NEAR(record.gb_per_s.value_or(0), 4.0 * (3 * 64 * 96 + 2 * 4 * 64) / 250e3, 1e-9);
  EXPECT_EQ(record.memory_bytes, record.weight_bytes + 2 * token_bytes(kCase) + fake::kWorkspaceBytes);
  EXPECT_EQ(record.warnings, std::vector<Warning>());
}

TEST(Measuring, TakesFiveSamplesOfASlowCaseAndNoP99) {
  const Record record = measure_among({{2e6}});
  EXPECT_EQ(record.samples_us, std::vector<double>(5, 2e6));
  EXPECT_NEAR(record.call_latency_us.value_or(0), 2e6 + fake::kLaunchUs, 1e-3);
  EXPECT_FALSE(record.call_latency_p99_us);
}

TEST(Measuring, TimesAtLeastAsLongAsAsked) {
  for (const double pass_us : {3.0, 700.0, 16'000.0, 45'000.0}) {
    FakeDevice device({.candidates = [=](const Case&) { return std::vector{Candidate{pass_us}}; }});
    const Record record = measure_case(device, kCase, {.time_s = 0.3});
    // The samples are the last runs of more than one pass, unless each is a single pass.
    const auto longer =
        std::ranges::find_if(device.runs.rbegin(), device.runs.rend(), [](auto run) { return run.second > 1; });
    const double passes = pass_us > 15'000 ? 1 : static_cast<double>(longer->second);
    const double timed_s =
        passes * pass_us * 1e-6 * static_cast<double>(record.samples_us.value_or(std::vector<double>()).size());
    EXPECT_GE(timed_s, 0.3) << pass_us;
    EXPECT_LE(timed_s, 0.45) << pass_us;
  }
}

TEST(Measuring, NeverRestartsTheRotationOfWeights) {
  FakeDevice device({.candidates = [](const Case&) { return std::vector<Candidate>{{200}, {100}}; }});
  measure_case(device, kCase, {});
  std::int64_t next = 0;
  for (const auto& [first, count] : device.runs) {
    ASSERT_EQ(first, next);
    next += count;
  }
  EXPECT_GT(device.runs.size(), 100U);
  EXPECT_EQ(device.copies, ceil_div(512 * kMiB, weight_bytes(kCase)));
}

TEST(Measuring, FlagsAndKeepsUnsteadySamples) {
  FakeDevice device({.slowdown = [](std::int64_t run) { return run > 18 ? 2.0 : 1.0; }});
  const Record record = measure_case(device, kCase, {});
  ASSERT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.samples_us.value_or(std::vector<double>()).size(), 20U);
  ASSERT_EQ(record.warnings.size(), 1U);
  EXPECT_TRUE(has(record.warnings[0].text, "unsteady: the time moved by +100%"));
}

TEST(Measuring, FailsOnAClockThatStandsStill) {
  EXPECT_TRUE(has(refusal<std::runtime_error>([] { measure_among({{100, Fault::stopped_clock}}); }), "clock"));
}

TEST(Measuring, ReadsNothingBackBetweenTheWarmUpAndTheSamples) {
  std::vector<std::ptrdiff_t> runs_before_read;
  FakeDevice device({.on_read = [&] { runs_before_read.push_back(std::ssize(device.runs)); }});
  const Record record = measure_case(device, kCase, {});
  // The first two follow the lone passes, and the next has to come after all the samples.
  EXPECT_GT(runs_before_read.at(2) - runs_before_read.at(1), std::ssize(values_in(record.samples_us)));
}

TEST(Tuning, KeepsTheFastestCorrectCandidateAndNamesWrongOnes) {
  const Record record = measure_among(
      {{10, Fault::no_last_token}, {300}, {5, Fault::unsupported}, {200}, {20, Fault::stale_input}, {250}});
  EXPECT_EQ(record.status, Status::ok);
  EXPECT_EQ(record.implementation, "candidate 3");
  EXPECT_NEAR(record.latency_us.value_or(0), 200, 1e-6);
  EXPECT_LT(record.error, 1e-5);
  ASSERT_EQ(record.warnings.size(), 2U);
  EXPECT_TRUE(has(record.warnings[0].text, "dropped a wrong candidate"));
}

TEST(Tuning, WarmsUpAgainAfterACandidateThatTookLongToSetUp) {
  std::int64_t runs_before_pause = -1;
  std::int64_t runs = 0;
  FakeDevice device({.candidates = [](const Case&) { return std::vector<Candidate>{{200}, {150}}; },
                     .slowdown =
                         [&](std::int64_t run) {
                           runs = run;
                           return runs_before_pause >= 0 && run <= runs_before_pause + 9 ? 2.0 : 1.0;
                         },
                     .on_choice =
                         [&](std::size_t index) {
                           if (index != 1 || runs_before_pause >= 0) return;
                           std::this_thread::sleep_for(std::chrono::milliseconds(1100));
                           runs_before_pause = runs;
                         }});
  EXPECT_EQ(measure_case(device, kCase, {}).implementation, "candidate 1");
}

TEST(Tuning, SpendsTwoLongPassesOnAContenderAndOneOnAHopelessCandidate) {
  const auto runs_among = [](const std::vector<Candidate>& candidates) {
    FakeDevice device({.candidates = [=](const Case&) { return candidates; }});
    EXPECT_EQ(measure_case(device, kCase, {}).implementation, "candidate 1");
    return device.runs.size();
  };
  const std::size_t runs = runs_among({{2e6}, {1e6}});
  EXPECT_EQ(runs_among({{2e6}, {1e6}, {1.2e6}}), runs + 2);
  EXPECT_EQ(runs_among({{2e6}, {1e6}, {1.6e6}}), runs + 1);
}

TEST(Tuning, SaysWhyNoCandidateWorks) {
  EXPECT_EQ(measure_among({{1, Fault::no_last_token}, {1, Fault::unsupported}}).status, Status::wrong);
  EXPECT_EQ(measure_among({{1, Fault::unsupported}, {1, Fault::no_last_token}}).status, Status::wrong);
  EXPECT_EQ(measure_among({{1, Fault::unsupported}, {1, Fault::unsupported}}).status, Status::unsupported);
}

TEST(Tuning, HappensOnlyInTheFirstRound) {
  std::vector<Candidate> candidates = {{300}, {200}};
  FakeDevice device({.candidates = [&](const Case&) { return candidates; }});
  const Picks picks = measure_case(device, {.spec = kCase}).picks;
  const auto later_round = [&] {
    return measure_case(device, {.spec = kCase, .picks = picks}).record.value_or(Record());
  };
  EXPECT_EQ(later_round().implementation, "candidate 1");
  candidates = {{100}, {250}};
  EXPECT_NEAR(later_round().latency_us.value_or(0), 250, 1e-6);
  candidates = {{100}, {250, Fault::no_last_token}};
  EXPECT_EQ(later_round().status, Status::wrong);
}

TEST(Tuning, FindsAnotherBuildsPickByName) {
  const Offer offer{.knobs = {{"up", {"ours", "plain", "blocked"}}}};
  EXPECT_EQ(to_choice({{1, "blocked"}}, offer), Choice{2});
  EXPECT_THROW(to_choice({{0, "gone"}}, offer), Unsupported);
  EXPECT_THROW(to_choice({{0, "ours"}, {0, "ours"}}, offer), Unsupported);
}

TEST(Probes, TimeAFixedAmountOfWork) {
  double bytes_per_s = 1e12;
  FakeDevice device({.bytes_per_s = [&] { return bytes_per_s; }});
  const double before_us = time_probe_us(device, kCase, Limit::memory).value_or(0);
  bytes_per_s /= 4;
  EXPECT_NEAR(time_probe_us(device, kCase, Limit::memory).value_or(0) / before_us, 4, 1e-9);
}

TEST(Ceilings, AreTheBestProbe) {
  FakeDevice device;
  EXPECT_NEAR(measure_ceiling(device, kCase, Limit::memory).value_or(MeasuredCeiling()).per_s, 1e12, 1);
  EXPECT_NEAR(measure_ceiling(device, kCase, Limit::compute).value_or(MeasuredCeiling()).per_s, fake::kFlopsPerSecond,
              10);
}

TEST(Ceilings, LeaveOutAProbeWhoseResultIsWrong) {
  FakeDevice device({.fastest_probe = Fault::no_work});
  const MeasuredCeiling ceiling = measure_ceiling(device, kCase, Limit::memory).value_or(MeasuredCeiling());
  EXPECT_NEAR(ceiling.per_s, 0.7e12, 1);
  EXPECT_EQ(ceiling.left_out, (std::vector<CandidateFault>{{"probe 1", "its result is wrong"}}));
}

TEST(Ceilings, LeaveOutOnlyTheProbeThatDoesNotCompile) {
  FakeDevice device({.fastest_probe = Fault::refused});
  const MeasuredCeiling ceiling = measure_ceiling(device, kCase, Limit::memory).value_or(MeasuredCeiling());
  EXPECT_NEAR(ceiling.per_s, 0.7e12, 1);
  EXPECT_EQ(ceiling.left_out, (std::vector<CandidateFault>{{"probe 1", "the probe does not compile"}}));
}

TEST(Ceilings, LeaveOutALibraryProductThatDoesNothing) {
  FakeDevice device({.library = Candidate{100, Fault::no_work}});
  const MeasuredCeiling ceiling = measure_ceiling(device, {.threads = 2}, Limit::compute).value_or(MeasuredCeiling());
  EXPECT_NEAR(ceiling.per_s, fake::kFlopsPerSecond, 10);  // the library's rate would be four times that
  EXPECT_EQ(ceiling.left_out,
            (std::vector<CandidateFault>{{"the library's product", "y[0, 0] was not written or is not finite"}}));
}

TEST(MemoryPlan, CopiesOverflowTheCaches) {
  const Case spec{1024, 1024, 1};  // 12 MiB
  const auto copies = [&](std::optional<std::int64_t> cache_bytes) {
    return plan_memory(spec, {.bytes_per_copy = weight_bytes(spec), .cache_bytes = cache_bytes}, 8192 * kMiB)
        .weight_copies;
  };
  EXPECT_EQ(copies(32 * kMiB), 22);
  EXPECT_EQ(copies(384 * kMiB), 128);
  EXPECT_EQ(copies(std::nullopt), 43);
}

TEST(MemoryPlan, HoldsACardToItsOwnMemory) {
  const Case spec{4096, 4096, 1};  // 192 MiB
  const auto plan = [&](std::int64_t card_mib, std::int64_t host_mib, bool shares = false) {
    return plan_memory(
        spec, {.bytes_per_copy = weight_bytes(spec), .own_free_bytes = card_mib * kMiB, .shares_host_memory = shares},
        host_mib * kMiB);
  };
  EXPECT_EQ(plan(1000, 10).weight_copies, 3);
  EXPECT_EQ(plan(500, 10).weight_copies, 2);
  EXPECT_EQ(plan(1000, 300, true).weight_copies, 1);
  EXPECT_EQ(plan(300, 1000, true).weight_copies, 1);
  EXPECT_TRUE(has(refusal<OutOfMemory>([&] { plan(200, 9000); }), "the device's memory"));
  EXPECT_TRUE(has(refusal<OutOfMemory>([&] { plan(1000, 0); }), "the host's memory"));
}

TEST(MemoryPlan, SaysWhenWeightsCannotBeCold) {
  const auto plan = [](const Case& spec, std::int64_t free) {
    return plan_memory(spec, {.bytes_per_copy = weight_bytes(spec), .cache_bytes = kMiB}, free);
  };
  EXPECT_FALSE(plan({1024, 1024, 1}, 1024 * kMiB).warning);
  EXPECT_TRUE(has(plan({1024, 1024, 1}, 100 * kMiB).warning.value_or(Warning()).text, "little memory"));
  EXPECT_TRUE(has(plan({4, 4, 1}, 1024 * kMiB).warning.value_or(Warning()).text, "tiny"));
  EXPECT_TRUE(has(refusal<OutOfMemory>([&] { plan({1024, 1024, 1}, 14 * kMiB); }), "80% of the 14.0 MiB"));
  const MemoryPlan warm = plan({.d = 4, .hidden = 4, .cache = Cache::warm}, 1024 * kMiB);
  EXPECT_EQ(warm.weight_copies, 1);
  EXPECT_FALSE(warm.warning);
}

}  // namespace
}  // namespace ffnbench

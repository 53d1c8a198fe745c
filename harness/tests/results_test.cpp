#include <bit>
#include <cmath>
#include <limits>

#include "analysis/student_t.h"
#include "results/csv.h"
#include "results/journal.h"
#include "results/json.h"
#include "results/rounds.h"
#include "results/statistics.h"
#include "support/enum_name.h"
#include "support/random_bits.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

Record timed(const Case& spec, double latency_us) {
  Record record = planned_record(spec);
  record.device = "cpu";
  set_times(record, {latency_us}, {latency_us});
  return record;
}

TEST(Statistics, MatchKnownValues) {
  const std::vector<double> values = {40, 10, 20, 30, 100};
  EXPECT_EQ(median(values), 30);
  EXPECT_EQ(quantile(values, 1), 100);
  EXPECT_DOUBLE_EQ(quantile(values, 0.9), 76);
  EXPECT_DOUBLE_EQ(relative_spread(values), 20.0 / 30);
  EXPECT_DOUBLE_EQ(drift(values), 65.0 / 25 - 1);
  EXPECT_DOUBLE_EQ(geometric_mean(std::array{2.0, 8.0}), 4);
}

TEST(Statistics, GiveStudentsT) {
  EXPECT_NEAR(critical_t(0.05, 1), 12.7062, 1e-4);
  EXPECT_NEAR(critical_t(0.05, 10), 2.2281, 1e-4);
  EXPECT_NEAR(critical_t(0.001, 4), 8.6103, 1e-4);
  EXPECT_NEAR(critical_t(0.01, 100), 2.6259, 1e-4);
  const double sure = 1 - 1e-6;  // two degrees of freedom have a closed form
  EXPECT_NEAR(critical_t(1 - sure, 2), sure * std::sqrt(2 / (1 - sure * sure)), 1e-3);
}

TEST(Rounds, CombineByTheirMedians) {
  std::vector rounds = {timed({}, 40), timed({}, 10), timed({}, 20)};
  rounds[0].warnings = {read_warning("unsteady: the samples spread by 12%")};
  rounds[1].warnings = {read_warning("unsteady: the samples spread by 30%"), read_warning("throttled")};
  rounds[1].error = 1e-6;
  rounds[0].busy_rounds = rounds[2].busy_rounds = 1;
  const Record record = combine_rounds(rounds);
  EXPECT_EQ(record.round_latencies_us, (std::vector<double>{40, 10, 20}));
  EXPECT_EQ(record.latency_us, 20);
  EXPECT_EQ(record.latency_min_us, 10);
  EXPECT_EQ(record.call_latency_us, 20);
  EXPECT_EQ(record.tokens_per_s, rounds[2].tokens_per_s);
  EXPECT_EQ(record.error, 1e-6);
  EXPECT_EQ(record.busy_rounds, 2);
  EXPECT_EQ(record.warnings, (std::vector{rounds[0].warnings[0], rounds[1].warnings[1],
                                          read_warning("unsteady: the rounds spread by 75%")}));
}

TEST(Rounds, LoseTheirTimesToALaterFailure) {
  std::vector rounds = {timed({}, 10), planned_record({})};
  rounds[1].status = Status::crashed;
  rounds[1].message = "gone";
  const Record record = combine_rounds(rounds);
  EXPECT_EQ(outcome_of(record), "crashed: in round 2: gone");
  EXPECT_FALSE(record.latency_us || record.round_latencies_us);
}

TEST(Floor, IsTheLargerOfTheTwoLimits) {
  const Ceilings ceilings{.read_gb_per_s = 10, .peak_tflops = {{Precision::f32, 0.1}}};
  Record few = timed({1000, 1000, 1, block_named("relu")}, 1601.6);
  set_floor(few, ceilings);
  EXPECT_DOUBLE_EQ(few.floor_us.value_or(0), 800.8);
  EXPECT_DOUBLE_EQ(few.efficiency.value_or(0), 0.5);
  EXPECT_EQ(few.bound, Limit::memory);

  Record many = timed({1000, 1000, 100, block_named("relu")}, 2000);
  set_floor(many, ceilings);
  EXPECT_DOUBLE_EQ(many.floor_us.value_or(0), 4000);
  EXPECT_EQ(many.bound, Limit::compute);
  EXPECT_TRUE(has(many.warnings.at(0).text, "faster than the measured ceiling"));

  Record warm = timed({.cache = Cache::warm}, 1);
  set_floor(warm, ceilings);
  EXPECT_FALSE(warm.floor_us || warm.efficiency || warm.bound);
}

RC_GTEST_PROP(Json, ARecordSurvivesTheRoundTrip, (std::uint64_t seed, bool bias, bool measured)) {
  const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127));
  const Case spec{*rc::gen::inRange(1, 100'000),
                  *rc::gen::inRange(1, 100'000),
                  *rc::gen::inRange(1, 100'000),
                  *rc::gen::elementOf(kBlockTypes),
                  bias,
                  *rc::gen::element(Precision::f32, Precision::bf16)};
  Record record = measured ? timed(spec, *rc::gen::inRange(1, 1'000'000) / 7.0) : planned_record(spec);
  record.label = *text + "µ";
  record.warnings = *rc::gen::container<std::vector<Warning>>(rc::gen::map(text, read_warning));
  ResultFile file;
  file.run.seed = seed;
  file.results = {record, record};
  const auto read = parse_result_file(to_json_document(file));
  RC_ASSERT(read.run == file.run);
  RC_ASSERT(read.results == file.results);
}

TEST(Json, SaysWhatIsWrongWithAFile) {
  const std::string good = to_json_document(ResultFile{.run = {}, .devices = {}, .results = {timed({}, 1)}});
  const auto replaced = [&](std::string_view from, std::string_view to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  const auto problem = [](const std::string& text) { return refusal<JsonError>([&] { parse_result_file(text); }); };
  EXPECT_TRUE(has(problem(good.substr(0, good.size() / 2)), "cut short"));
  EXPECT_TRUE(has(problem("{\"benchmarks\": []}"), "not an ffnbench result file"));
  EXPECT_TRUE(has(problem(replaced("\"format\": 1", "\"format\": 2")), "newer ffnbench"));
  EXPECT_TRUE(has(problem(replaced("\"batch\":1", "\"batch\":\"one\"")), "/results/0/batch should be a whole number"));
  for (const char* batch : {"\"batch\":0", "\"batch\":9223372036854775807"}) {
    EXPECT_TRUE(has(problem(replaced("\"batch\":1", batch)), "/results/0 has a d, hidden or batch that is 0 or too"));
  }
  EXPECT_TRUE(has(problem(replaced("\"shard\": null", R"("shard": {"index": 3, "count": 2, "sweep": ""})")),
                  "/run/shard cannot be part 3 of 2"));
  EXPECT_TRUE(has(problem(replaced("\"run\"", R"("unfinished": [{"rounds": [], "rounds_done": 0}], "run")")),
                  "/unfinished/0/rounds lacks a round"));
  EXPECT_TRUE(has(problem(replaced("\"format\": 1", "\"format\": one")), "line 2 is not JSON"));
  EXPECT_TRUE(has(problem(replaced("\"time_s\": 0.0", "\"time_s\": 1e999")), "too large"));
  EXPECT_TRUE(has(problem(std::string(100, '[')), "nested more than 64 deep"));
  const std::string brackets_in_text = R"("label":"\")" + std::string(100, '[') + '"';
  EXPECT_EQ(parse_result_file(replaced("\"label\":null", brackets_in_text)).results.size(), 1U);
  EXPECT_EQ(parse_result_file("\xEF\xBB\xBF" + replaced("\"batch\":1", "\"batch\":1,\"new\":[{}]")).results.size(), 1U);
}

TEST(Json, WritesNumbersAsPeopleDo) {
  const auto written = [](double time_s) {
    RunInfo run;
    run.time_s = time_s;
    return to_json_line(run);
  };
  EXPECT_TRUE(has(written(100), R"("seed":0,"time_s":100.0,)"));
  EXPECT_TRUE(has(written(0.25), R"("time_s":0.25,)"));
  EXPECT_TRUE(has(written(9.5e-7), R"("time_s":9.5e-07,)"));
  EXPECT_TRUE(has(written(std::numeric_limits<double>::infinity()), R"("time_s":null,)"));
}

RC_GTEST_PROP(Json, AnyNumberReadsBackExactly, (std::uint64_t seed)) {
  RunInfo run;
  run.time_s = std::bit_cast<double>(random_bits(seed, 0) >> 1);
  RC_PRE(std::isfinite(run.time_s));
  RC_ASSERT(from_json<RunInfo>(to_json_line(run)) == run);
}

TEST(Json, ReplacesOnlyTheBytesThatAreNotUtf8) {
  RunInfo run;
  run.host = "mod\xE8le µ \xFF\xE2\x82";
  EXPECT_EQ(from_json<RunInfo>(to_json_line(run)).host, "mod\uFFFDle µ \uFFFD\uFFFD");
}

TEST(Warnings, KeepTheirKindAndSubjectWhenStoredAsText) {
  for (const WarningKind kind : magic_enum::enum_values<WarningKind>()) {
    const Warning made = make_warning(kind, "up=a {1}", "5%");
    const Warning read = read_warning(made.text);
    EXPECT_EQ(read.kind, kind) << made.text;
    EXPECT_EQ(read.subject, has(made.text, "up=a {1}") ? "up=a {1}" : "") << made.text;
  }
  EXPECT_EQ(read_warning("no ceiling here").kind, WarningKind::other);
}

TEST(Csv, KeepsTextAsText) {
  const auto csv_with = [](const char* label) {
    Record record;
    record.label = label;
    return to_csv({&record, 1});
  };
  EXPECT_TRUE(has(csv_with("a, \"b\"\nc"), ",\"a, \"\"b\"\"\nc\","));
  for (const char* formula : {"=1+1", "+1", "-1", "@sum", " =1"})
    EXPECT_TRUE(has(csv_with(formula), std::string(",'") + formula + ','));
}

TEST(Journal, GivesPlanOrderAndTheFinalCeilings) {
  const auto device = [](double gb_per_s) {
    return MeasuredDevice{{.id = "cpu"}, {{.read_gb_per_s = gb_per_s, .peak_tflops = {{Precision::f32, 1}}}}};
  };
  Journal journal;
  journal.add({.run = RunInfo(), .device = device(1)});
  journal.add({.position = 1, .result = timed({.batch = 2}, 1)});
  journal.add({.device = device(2), .position = 0, .result = timed({.batch = 1}, 1)});
  const ResultFile file = journal.results();
  ASSERT_EQ(file.results.size(), 2U);
  EXPECT_EQ(file.results[0].spec.batch, 1);
  EXPECT_DOUBLE_EQ(file.results[1].floor_us.value_or(0), (12 + 16) / 2e3);
  EXPECT_FALSE(file.run.complete);
}

TEST(Units, ShowThreeDigits) {
  EXPECT_EQ(format_latency(8.126), "8.13 µs");
  EXPECT_EQ(format_latency(999.7), "1.00 ms");
  EXPECT_EQ(format_latency(99'960), "100 ms");
  EXPECT_EQ(format_latency(2.5e6), "2.50 s");
  EXPECT_EQ(format_bytes(96 << 20), "96.0 MiB");
  EXPECT_EQ(format_number(std::numeric_limits<double>::infinity()), "inf");
  EXPECT_EQ(format_count(12), "12");
  EXPECT_EQ(format_duration(200), "3 min 20 s");
}

}  // namespace
}  // namespace ffnbench

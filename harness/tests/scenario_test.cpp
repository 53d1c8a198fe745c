#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "built_in/built_in.h"
#include "runner/schedule.h"
#include "scenario/numbers.h"
#include "scenario/run_plan.h"
#include "scenario/sharding.h"
#include "spec/cost.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

using Flags = std::map<std::string, std::string>;
using Sizes = std::vector<std::int64_t>;

Settings settings_of(const Flags& flags) {
  Settings settings;
  for (const auto& [key, text] : flags) settings.set(key, {text, "--" + key});
  return settings;
}

RunPlan plan_of(const Flags& flags) { return make_run_plan({}, settings_of(flags)); }

RunPlan plan_of(std::string_view toml, const Flags& flags) {
  return make_run_plan(parse_scenario(toml, "sweep.toml"), settings_of(flags));
}

Sizes each(const RunPlan& plan, std::int64_t Case::* field) {
  Sizes values;
  for (const Case& spec : plan.cases()) values.push_back(spec.*field);
  return values;
}

Sizes widths(Flags flags) {
  flags["batch"] = "1";
  return each(plan_of(flags), &Case::hidden);
}

TEST(RunPlan, HasTheDocumentedDefaults) {
  std::vector<std::string> ids;
  for (const Case& spec : plan_of({{"block", "swiglu,gelu"}}).cases()) ids.push_back(case_id(spec));
  EXPECT_EQ(ids,
            (std::vector<std::string>{
                "swiglu/1024x2752/b1/f32/nobias/forward/best/cold", "gelu/1024x4096/b1/f32/bias/forward/best/cold",
                "swiglu/1024x2752/b64/f32/nobias/forward/best/cold", "gelu/1024x4096/b64/f32/bias/forward/best/cold"}));
}

TEST(RunPlan, ReadsListsAndRanges) {
  const auto batches = [](const char* text) { return each(plan_of({{"batch", text}}), &Case::batch); };
  EXPECT_EQ(batches("1..16"), (Sizes{1, 2, 4, 8, 16}));
  EXPECT_EQ(batches("1..100*4"), (Sizes{1, 4, 16, 64}));
  EXPECT_EQ(batches("512..2048+512"), (Sizes{512, 1024, 1536, 2048}));
  EXPECT_EQ(batches("8, 1..4 , 8,3"), (Sizes{8, 1, 2, 4, 3}));
}

RC_GTEST_PROP(RunPlan, ARangeHoldsEveryStepUpToItsEnd, (bool adds)) {
  const std::int64_t first = *rc::gen::inRange(1, 5000);
  const std::int64_t last = first + *rc::gen::inRange(0, 50'000);
  const std::int64_t step = *rc::gen::inRange(2, 900);
  const Sizes values = parse_range(fmt::format("{}..{}{}{}", first, last, adds ? '+' : '*', step), {});
  const auto next = [&](std::int64_t value) { return adds ? value + step : value * step; };
  RC_ASSERT(values.front() == first);
  for (std::size_t i = 1; i < values.size(); ++i) RC_ASSERT(values[i] == next(values[i - 1]));
  RC_ASSERT(values.back() <= last && next(values.back()) > last);
}

TEST(RunPlan, DerivesWidths) {
  EXPECT_EQ(widths({{"d", "4096"}, {"hidden", "4d,3.5d,8/3d,d,1000"}}), (Sizes{16384, 14336, 10944, 4096, 1000}));
  EXPECT_EQ(widths({{"d", "10"}, {"hidden", "1.1d,0.25d"}}), (Sizes{11, 64}));
  EXPECT_EQ(widths({{"d", "4096"}, {"hidden", "8/3d,1000"}, {"multiple-of", "256"}}), (Sizes{11008, 1000}));
  EXPECT_EQ(widths({{"d", "12"}, {"hidden", "4d"}, {"multiple-of", "32"}}), (Sizes{64}));
  EXPECT_EQ(widths({{"d", "1024"}, {"multiple-of", "1"}}), (Sizes{2731}));
}

RC_GTEST_PROP(RunPlan, ADerivedWidthIsTheLeastThatIsEnough, ()) {
  const std::int64_t d = *rc::gen::inRange(1, 20'000);
  const std::int64_t top = *rc::gen::inRange(1, 40);
  const std::int64_t bottom = *rc::gen::inRange(1, 12);
  const std::int64_t width = widths({{"d", std::to_string(d)}, {"hidden", fmt::format("{}/{}d", top, bottom)}}).at(0);
  if (top * d % bottom == 0) {
    RC_ASSERT(width * bottom == top * d);
  } else {
    RC_ASSERT(width % 64 == 0 && width * bottom > top * d && (width - 64) * bottom < top * d);
  }
}

TEST(RunPlan, MatchesBudgets) {
  const RunPlan plan =
      plan_of({{"d", "12"}, {"hidden", "48"}, {"block", "relu,swiglu"}, {"batch", "1"}, {"match-budget", "yes"}});
  EXPECT_EQ(each(plan, &Case::hidden), (Sizes{48, 32}));
  for (const Case& spec : plan.cases()) EXPECT_EQ(weight_count(spec), 1152);
  EXPECT_EQ(describe(plan_of({{"d", "2048"}, {"match-budget", "yes"}}).pairs.at(0)), "plain 8192 = gated 5504, +0.8%");
}

TEST(RunPlan, CountsIn64Bits) {
  const Case spec{4096, 14336, 4096, block_named("swiglu"), true, Precision::bf16};
  EXPECT_EQ(flop_count(spec), 1'443'109'011'456);
  EXPECT_EQ(parameter_count(spec), 176'160'768 + 2 * 14336 + 4096);
  EXPECT_EQ(weight_bytes(spec), 2 * parameter_count(spec));
}

TEST(RunPlan, TakesNamesAsPeopleTypeThem) {
  EXPECT_EQ(plan_of({{"precision", "BF16, fp16,float32"}, {"block", "SwiGLU,gelu-tanh"}, {"hidden", "4 * D"}}).cases(),
            plan_of({{"precision", "bf16,f16,f32"}, {"block", "swiglu,gelu_tanh"}, {"hidden", "4d"}}).cases());
  EXPECT_EQ(plan_of({{"block", "all"}, {"batch", "1"}}).cases().size(), 17U);
}

TEST(RunPlan, TakesSynonymsOfQuantisedPrecisionsAndPointsOthersToTheNearest) {
  EXPECT_EQ(plan_of({{"precision", "Q4_0,i8,e4m3,float8_e4m3fn,Q8_0"}}).cases(),
            plan_of({{"precision", "q4_0,int8,fp8,q8_0"}}).cases());
  for (const auto& [nearest, names] : std::map<std::string, std::vector<std::string>>{
           {"q4_0",
            {"Q4_K_M", "Q5_K", "Q4_1", "IQ4_XS", "Q2_K", "int4", "nvfp4", "mxfp4", "awq", "gptq", "fp4", "w4a8"}},
           {"q8_0", {"Q6_K", "Q8_K", "w8a16"}},
           {"fp8", {"e5m2", "float8_e4m3fnuz", "mxfp8"}},
           {"int8", {"uint8", "w8a8"}}}) {
    for (const std::string& name : names) {
      EXPECT_TRUE(has(refusal([&] { plan_of({{"precision", name}}); }), "the nearest that it has is \"" + nearest));
    }
  }
}

TEST(RunPlan, AModelSetsTheShapeAndTheOtherAxesMultiplyIt) {
  std::vector<std::string> ids;
  for (const Case& spec :
       plan_of({{"model", "llama-4-scout,LLAMA-4-SCOUT"}, {"batch", "2"}, {"cache", "cold,warm"}}).cases()) {
    ids.push_back(case_id(spec));
  }
  EXPECT_EQ(ids, (std::vector<std::string>{"llama-4-scout/expert/swiglu/5120x8192/b2/f32/nobias/forward/best/cold",
                                           "llama-4-scout/expert/swiglu/5120x8192/b2/f32/nobias/forward/best/warm",
                                           "llama-4-scout/shared/swiglu/5120x8192/b2/f32/nobias/forward/best/cold",
                                           "llama-4-scout/shared/swiglu/5120x8192/b2/f32/nobias/forward/best/warm"}));
}

TEST(RunPlan, AModelOverridesAShapeBelowItAndRefusesAnyOther) {
  const auto gpt2 = plan_of({{"model", "gpt2"}}).cases();
  EXPECT_EQ(plan_of("d = 8\nbias = false\nmatch-budget = true", {{"model", "gpt2"}}).cases(), gpt2);
  EXPECT_EQ(plan_of("d = 8\n[[sweep]]\nmodel = 'gpt2'", {}).cases(), gpt2);
  EXPECT_TRUE(has(refusal([] { plan_of({{"model", "gpt2"}, {"hidden", "8"}}); }), "start from --d 768 --hidden 3072"));
  EXPECT_TRUE(has(refusal([] { plan_of("model = 'gpt2'", {{"match-budget", "yes"}}); }), "--match-budget: "));
}

TEST(RunPlan, RefusesBadValuesWithThePlaceAndTheFix) {
  for (const auto& [key, text, message] : std::vector<std::array<std::string, 3>>{
           {"d", "0", "--d: \"0\" is not a whole number from 1"},
           {"d", "-4", "whole number"},
           {"d", "4,096", "write 4096"},
           {"batch", "1..8*1", "never reaches the end"},
           {"batch", "1..8+0", "never reaches the end"},
           {"batch", "0..8", "from 1"},
           {"batch", "8..1", "write 1..8"},
           {"batch", "1..", "the end is missing"},
           {"batch", "1..9223372036854775807", "from 1 to 2147483647"},
           {"batch", "1..2000000000+1", "limit of 250000"},
           {"batch", "1-8", "1..8"},
           {"batch", "", "empty"},
           {"hidden", "4x", "4d"},
           {"batch", "1,,2", "a value is missing"},
           {"hidden", "0d", "positive multiple"},
           {"hidden", "8/0d", "from 1"},
           {"hidden", "d/2", "the d comes last"},
           {"hidden", "999999999d", "too large"},
           {"precision", "fp61", R"(--precision: unknown precision "fp61"; did you mean "f16"?)"},
           {"block", "transformer", "choose from relu, reglu"},
           {"bias", "maybe", "choose from no, yes"},
           {"time", "0", "seconds"},
           {"time", "nan", "seconds"},
           {"seed", "-1", "whole number"},
           {"output", "", "empty"}}) {
    EXPECT_TRUE(has(refusal([&] { plan_of({{key, text}}); }), message));
  }
  EXPECT_TRUE(has(refusal([] { plan_of({{"d", "1..1000+1"}, {"hidden", "1..1000+1"}, {"batch", "1..1000+1"}}); }),
                  "1000000000 cases"));
}

RC_GTEST_PROP(RunPlan, AnyTextIsEitherPlannedOrRefused, ()) {
  const auto text =
      *rc::gen::resize(12, rc::gen::container<std::string>(rc::gen::elementOf(std::string("0129..,*+/d -e"))));
  try {
    for (const Case& spec : plan_of({{*rc::gen::element<std::string>("d", "hidden", "batch"), text}}).cases()) {
      RC_ASSERT(spec.d > 0 && spec.hidden > 0 && spec.batch > 0 && flop_count(spec) > 0);
    }
  } catch (const InputError& error) {
    RC_ASSERT(std::string_view(error.what()).size() > 20U);
  }
}

TEST(Scenario, FlagsOverrideSweepsWhichOverrideSharedKeys) {
  constexpr const char* kToml =
      "d = 64\nbatch = [1, '4..8']\ntime = 2\n[[sweep]]\n[[sweep]]\nd = 32\nbatch = 3\n[[sweep]]\nbatch = 4";
  EXPECT_EQ(each(plan_of(kToml, {}), &Case::batch), (Sizes{1, 4, 8, 3}));
  EXPECT_EQ(each(plan_of(kToml, {}), &Case::d), (Sizes{64, 64, 64, 32}));
  EXPECT_EQ(each(plan_of(kToml, {{"batch", "7"}}), &Case::batch), (Sizes{7, 7}));
  EXPECT_EQ(plan_of(kToml, {}).options.time_s, 2);
  EXPECT_EQ(plan_of(kToml, {{"time", "0.5"}}).options.time_s, 0.5);
}

TEST(Scenario, ReadsFilesAsEditorsSaveThem) {
  EXPECT_EQ(plan_of("\xEF\xBB\xBF# breite\r\nD = 64.0\r\nmatch_budget = true\r\nbias = [true, false]\r\n", {}).cases(),
            plan_of({{"d", "64"}, {"match-budget", "yes"}, {"bias", "yes,no"}}).cases());
}

TEST(Scenario, RefusesBadFilesWithTheLine) {
  for (const auto& [toml, message] : std::vector<std::array<std::string, 2>>{
           {"d = 8\nbacth = 1", R"(sweep.toml:2: unknown key "bacth"; did you mean "batch"?)"},
           {"[[sweep]]\n\nprecision = 'fp61'", R"(sweep.toml:3: unknown precision "fp61")"},
           {"[[sweeps]]\nd = 8", R"(did you mean "sweep"?)"},
           {"[[sweep]]\nseed = 2", "sweep.toml:2: \"seed\" holds for the whole run"},
           {"batch = 1..8", "sweep.toml:1:"},
           {"hidden = 4.0", "4d"},
           {"batch_size = 4", R"(did you mean "batch"?)"},
           {"dtype = 'f32'", "choose from"},
           {"batch = []", "no values"},
           {"batch = [[1]]", "numbers or quoted text"},
           {"time = [1, 2]", "single value"},
           {"d = 8\nD = 16", "also set"},
           {"d = 8\nд = 1", "sweep.toml:2:"},
           {"batch = 1é", "sweep.toml:1:"},
           {"[[=sweep]]", "sweep.toml:1:"},
           {"sweep = 3", "[[sweep]]"},
           {"# nothing", "sets nothing"},
           {std::string("\xFF\xFE"
                        "d\0=\0"
                        "8\0",
                        8),
            "UTF-8"}}) {
    EXPECT_TRUE(has(refusal([&] { plan_of(toml, {}); }), message));
  }
}

TEST(Scenario, RefusesDeepNestingHoweverItIsSpelt) {
  std::string key = "a";
  for (int level = 0; level < 900; ++level) key += ".a";
  std::string tables = "x = [\n";
  for (int level = 0; level < 120; ++level) tables += "{" + key + " = [\n";
  for (int level = 0; level < 120; ++level) tables += "]}\n";
  EXPECT_TRUE(has(refusal([&] { plan_of(tables + "]", {}); }), "sweep.toml:3: more than 1000 dots among keys"));
  EXPECT_TRUE(has(refusal([&] { plan_of("[" + key + "." + key + "]", {}); }), "dots in one line"));
  EXPECT_TRUE(has(refusal([] { plan_of("d = " + std::string(100'000, '['), {}); }), "nested"));

  std::string sweeps;
  for (int d = 1; d < 2000; ++d) sweeps += fmt::format("[[sweep]]\nd = {}\nhidden = '3.5d'\nbatch = '1..2'\n", d);
  EXPECT_EQ(plan_of(sweeps, {}).sweeps.size(), 1999U);
}

TEST(Scenario, QuickRunsUnlessAnAxisIsGiven) {
  for (const BuiltInScenario& built_in : built_in_scenarios()) {
    EXPECT_FALSE(plan_command(std::string(built_in.name), {}).cases().empty());
  }
  const auto quick = plan_command("quick", {}).cases();
  EXPECT_EQ(plan_command(std::nullopt, settings_of({{"device", "cpu"}, {"time", "1"}})).cases(), quick);
  EXPECT_EQ(plan_command(std::nullopt, settings_of({{"d", "64"}})).cases().size(), 2U);
}

TEST(Scenario, BudgetAndAlignmentHaveTheWidthsThatTheyCompare) {
  const auto widths_in = [](const char* name) {
    return each(plan_command(name, settings_of({{"batch", "1"}})), &Case::hidden);
  };
  EXPECT_EQ(widths_in("budget"), (Sizes{8192, 8192, 5504}));
  EXPECT_EQ(widths_in("alignment"), (Sizes{2731, 2752, 2816}));
}

const Inventory kMachine{{{.id = "cpu", .backend = "cpu", .default_threads = 4},
                          {.id = "gpu:0", .backend = "gpu"},
                          {.id = "gpu:1", .backend = "gpu", .software = true},
                          {.id = "emu:0", .backend = "emu", .software = true}},
                         {{"cuda", "no driver"}}};

TEST(Schedule, LeavesSoftwareDevicesOutUnlessMeant) {
  const auto devices = [](const char* selector) {
    std::string ids;
    for (const auto& entry : make_schedule(plan_of({{"device", selector}}), kMachine)) ids += entry.device.id + ' ';
    return ids;
  };
  EXPECT_EQ(devices("all"), "cpu gpu:0 ");
  EXPECT_EQ(devices("gpu,all"), "gpu:0 cpu ");
  EXPECT_EQ(devices("gpu:1"), "gpu:1 ");
  EXPECT_EQ(devices("emu"), "emu:0 ");
  EXPECT_TRUE(has(refusal([&] { devices("cuda:1"); }), "no driver"));
  EXPECT_TRUE(has(refusal([&] { devices("gpu:7"); }), "no device \"gpu:7\""));
}

TEST(Schedule, ThreadsMultiplyCpuCasesOnly) {
  const auto schedule = make_schedule(plan_of({{"threads", "1,2,4"}}), kMachine);
  EXPECT_EQ(schedule.at(0).jobs.size(), 6U);
  EXPECT_EQ(schedule.at(1).jobs.size(), 2U);
}

TEST(Schedule, ShufflesWithinShapesByTheSeedAndRound) {
  const auto schedule = make_schedule(plan_of({{"d", "8,16"}, {"batch", "1..10+1"}}), kMachine);
  const auto order = [&](std::uint64_t seed, int round = 0) {
    Sizes positions;
    for (const Job& job : running_order(schedule.at(0).jobs, seed, round)) positions.push_back(job.position);
    return positions;
  };
  EXPECT_EQ(order(1), order(1));
  EXPECT_NE(order(1), order(2));
  EXPECT_NE(order(1), order(1, 1));
  EXPECT_FALSE(std::ranges::is_sorted(order(1)));
  EXPECT_TRUE(std::ranges::is_partitioned(order(1), [](std::int64_t position) { return position < 10; }));
}

RC_GTEST_PROP(Shards, HoldEveryCaseOnceAndAboutEqualWork, ()) {
  const int count = *rc::gen::inRange(1, 9);
  Flags flags = {{"d", fmt::format("64..{}*4", *rc::gen::inRange(64, 20'000))},
                 {"batch", fmt::format("1..{}*8", *rc::gen::inRange(1, 5000))},
                 {"threads", *rc::gen::element<std::string>("1", "1,2", "1,2,4")}};
  const std::vector<DeviceSchedule> whole = make_schedule(plan_of(flags), kMachine);
  Sizes positions;
  std::vector<Sizes> efforts(whole.size());
  std::int64_t largest = 0;
  for (int index = 1; index <= count; ++index) {
    flags["shard"] = fmt::format("{}/{}", index, count);
    const std::vector<DeviceSchedule> part = make_schedule(plan_of(flags), kMachine);
    for (std::size_t device = 0; device < whole.size(); ++device) {
      std::int64_t& effort = efforts[device].emplace_back();
      for (const Job& job : part.at(device).jobs) {
        positions.push_back(job.position);
        effort += effort_us(job.spec, RunOptions().time_s);
        largest = std::max(largest, effort_us(job.spec, RunOptions().time_s));
      }
    }
  }
  Sizes all(whole.at(0).jobs.size() + whole.at(1).jobs.size());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(positions);
  RC_ASSERT(positions == all);
  for (const Sizes& each : efforts) RC_ASSERT(std::ranges::max(each) - std::ranges::min(each) <= largest);
}

TEST(Shards, GiveALargeCaseAPartOfItsOwn) {
  const auto batches = [](const char* shard) {
    return each(plan_of({{"batch", "1,2,100000,3"}, {"shard", shard}}), &Case::batch);
  };
  EXPECT_EQ(batches("1/2"), (Sizes{100'000}));
  EXPECT_EQ(batches(" 2 / 2"), (Sizes{1, 2, 3}));
}

}  // namespace
}  // namespace ffnbench

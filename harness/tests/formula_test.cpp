#include "scenario/models/formula.h"

#include <fmt/format.h>

#include "tests/helpers.h"

namespace ffnbench {
namespace {

using nlohmann::json;

json evaluate(std::string_view formula, const json& keys = json::object()) {
  return Formula(formula).evaluate([&](const std::string& key) { return keys.value(key, json()); });
}

TEST(Formula, MeansWhatPythonMeans) {
  const json keys = {{"width", 10}, {"kinds", {"dense", "sparse"}}, {"pattern", "M-"}, {"zero", 0}};
  for (const auto& [formula, value] :
       std::vector<std::pair<std::string, json>>{{"absent or 4 * width", 40},
                                                 {"zero or width", 10},
                                                 {"width - 3 - 2", 5},
                                                 {"2 * width // 3", 6},
                                                 {"(width + 1) % 4 == 3", true},
                                                 {"not 1 in absent and width >= 10", true},
                                                 {"not width < 10 and zero", 0},
                                                 {"1 if zero else 2 if width <= 10 else 3", 2},
                                                 {"kinds[1] != 'dense'", true},
                                                 {"(absent or pattern)[1] in '- mlp'", true},
                                                 {"len(kinds) + len(pattern)", 4},
                                                 {"width[7]", 10},
                                                 {"absent == None", true},
                                                 {"absent and absent > 0", nullptr}}) {
    EXPECT_EQ(evaluate(formula, keys), value) << formula;
  }
}

RC_GTEST_PROP(Formula, CalculatesAsIntegersDo, ()) {
  const auto number = [] { return *rc::gen::inRange<std::int64_t>(1, 100'000); };
  const std::int64_t a = number();
  const std::int64_t b = number();
  const std::int64_t c = number();
  RC_ASSERT(evaluate(fmt::format("{0} + {1} * {0} // {2} - ({0} + {1}) % {2}", a, b, c)).get<std::int64_t>() ==
            a + b * a / c - (a + b) % c);
}

TEST(Formula, RefusesValuesOfTheWrongKind) {
  for (const char* formula :
       {"'4' * 2", "absent + 1", "1 // 0", "'ab'[2]", "'ab'[0 - 1]", "len(3)", "1 in 2", "not 'false'"}) {
    EXPECT_THROW(evaluate(formula), BadValue) << formula;
  }
}

TEST(Formula, RefusesWhatIsNoFormula) {
  for (const char* formula : {"", "1 +", "(1", "1 2", "1 / 2", "1 if 2", "'open", "a[1"}) {
    EXPECT_THROW(evaluate(formula), std::logic_error) << formula;
  }
}

}  // namespace
}  // namespace ffnbench

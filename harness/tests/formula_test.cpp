#include "models/formula.h"

#include <fmt/format.h>

#include "tests/helpers.h"

namespace ffnbench {
namespace {

Json evaluate(std::string_view formula, const Json& keys = boost::json::object()) {
  return Formula(formula).evaluate([&](const std::string& key) { return member_of(keys, key); });
}

TEST(Formula, MeansWhatPythonMeans) {
  const Json keys = {{"width", 10},
                     {"kinds", boost::json::array{"dense", "sparse"}},
                     {"pattern", "M-"},
                     {"zero", 0},
                     {"sizes", boost::json::array{5, 10}}};
  for (const auto& [formula, value] :
       std::vector<std::pair<std::string, Json>>{{"absent or 4 * width", 40},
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
                                                 {"width * 1 in sizes", true},
                                                 {"absent and absent > 0", nullptr}}) {
    const Json result = evaluate(formula, keys);
    EXPECT_TRUE(value.is_number() ? number_in(result) == number_in(value) : result == value) << formula;
  }
}

RC_GTEST_PROP(Formula, CalculatesAsIntegersDo, ()) {
  const auto number = [] { return *rc::gen::inRange<std::int64_t>(1, 100'000); };
  const std::int64_t a = number();
  const std::int64_t b = number();
  const std::int64_t c = number();
  RC_ASSERT(evaluate(fmt::format("{0} + {1} * {0} // {2} - ({0} + {1}) % {2}", a, b, c)).to_number<std::int64_t>() ==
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

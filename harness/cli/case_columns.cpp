#include "cli/case_columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/enum_name.h"

namespace ffnbench::cli {

CaseColumns case_columns(const std::vector<Case>& cases) {
  CaseColumns columns;
  std::vector<std::string> common;
  const auto add = [&](const char* heading, Align align, auto value_of) {
    Column column{heading, align};
    for (const Case& spec : cases) column.cells.push_back(fmt::to_string(value_of(spec)));
    if (std::ranges::adjacent_find(column.cells, std::not_equal_to()) != column.cells.end()) {
      columns.varying.push_back(std::move(column));
    } else if (!cases.empty() && !column.cells.front().empty()) {
      common.push_back(fmt::format("{} {}", heading, column.cells.front()));
    }
  };
  add("block", Align::left, [](const Case& spec) { return spec.block.name; });
  add("bias", Align::left, [](const Case& spec) { return spec.bias ? "yes" : "no"; });
  add("d", Align::right, [](const Case& spec) { return spec.d; });
  add("hidden", Align::right, [](const Case& spec) { return spec.hidden; });
  add("batch", Align::right, [](const Case& spec) { return spec.batch; });
  add("precision", Align::left, [](const Case& spec) { return name_of(spec.precision); });
  add("pass", Align::left, [](const Case& spec) { return name_of(spec.pass); });
  add("kernel", Align::left, [](const Case& spec) { return name_of(spec.kernel); });
  add("cache", Align::left, [](const Case& spec) { return name_of(spec.cache); });
  add("threads", Align::right, [](const Case& spec) { return spec.threads ? fmt::to_string(*spec.threads) : ""; });
  if (!common.empty()) columns.common = fmt::format("Every case: {}\n", fmt::join(common, ", "));
  return columns;
}

}  // namespace ffnbench::cli

#include "report/case_columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/enum_name.h"

namespace ffnbench {
namespace {

// "2 of 8" for an expert, if each token goes to 2 of a layer's 8.
std::string routing_of(const Case& spec) {
  const Origin& origin = spec.origin;
  if (origin.part != Part::expert || !origin.experts || !origin.experts_per_token) return "";
  return fmt::format("{} of {}", *origin.experts_per_token, *origin.experts);
}

}  // namespace

CaseColumns case_columns(const std::vector<Case>& cases) {
  CaseColumns columns;
  std::vector<std::string> common;
  const auto add = [&](const char* heading, Align align, auto value_of) {
    Column column = column_of(heading, align, cases, [&](const Case& spec) { return fmt::to_string(value_of(spec)); });
    if (std::ranges::adjacent_find(column.cells, std::not_equal_to()) != column.cells.end()) {
      columns.varying.push_back(std::move(column));
    } else if (!cases.empty() && !column.cells.front().empty()) {
      common.push_back(fmt::format("{} {}", heading, column.cells.front()));
    }
  };
  add("model", Align::left, [](const Case& spec) { return spec.origin.model.value_or(""); });
  add("part", Align::left, [](const Case& spec) { return spec.origin.experts ? name_of(spec.origin.part) : ""; });
  add("routing", Align::right, routing_of);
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
  if (!common.empty()) columns.common = printable(fmt::format("Every case: {}", fmt::join(common, ", "))) + '\n';
  if (std::ranges::any_of(cases, [](const Case& spec) { return spec.origin.part == Part::expert; })) {
    columns.common +=
        "An expert's row is one expert given the whole batch, not the routed layer: that sends each token to as many\n"
        "experts as `routing` says, and adds the router.\n";
  }
  return columns;
}

}  // namespace ffnbench

#include "report/reading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "report/text_table.h"
#include "results/loading.h"
#include "scenario/axes.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench {
namespace {

void report_missing_parts(const LoadedResults& loaded) {
  const auto say = [&](const std::string& text) {
    std::cerr << printable(fmt::format("ffnbench: {}: {}", loaded.path.string(), text)) << '\n';
  };
  if (loaded.missing_parts) {
    say(fmt::format("its run is missing {}; parts join if they share the sweep, options, build and devices",
                    *loaded.missing_parts));
  } else if (const std::optional<Shard>& shard = loaded.file.run.shard; shard && shard->count > 1) {
    say(fmt::format("only part {} of {}; give the folder of parts for the whole run", shard->index, shard->count));
  }
}

}  // namespace

std::vector<LoadedResults> load_filtered(const std::vector<std::string>& arguments, const Settings& flags) {
  const Axes filter = parse_axes(flags);
  std::vector<LoadedResults> results = load_results(arguments);
  std::ranges::for_each(results, report_missing_parts);
  const auto require_some = [&](std::string_view problem) {
    if (std::ranges::all_of(results, [](const LoadedResults& loaded) { return loaded.file.results.empty(); })) {
      throw InputError(fmt::format("{}: {}", fmt::join(arguments, ", "), problem));
    }
  };
  const bool complete = std::ranges::all_of(results, [](const LoadedResults& each) { return each.file.run.complete; });
  require_some(complete ? "there are no results here: the sweep has fewer cases than parts"
                        : "there are no results here: the run ended before its first case did");
  for (LoadedResults& loaded : results) {
    std::erase_if(loaded.file.results,
                  [&](const Record& record) { return !admits(filter, record.spec, record.device, record.backend); });
  }
  require_some("no result matches the filters; leave them out to see what there is");
  return results;
}

std::size_t find_format(const Setting& setting, std::vector<std::string> names) {
  for (std::string& name : names) std::ranges::replace(name, '_', '-');
  const std::string wanted = to_lower(setting.text);
  const auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    setting.refuse(
        fmt::format("unknown format \"{}\"; {}", setting.text, suggest(wanted, {names.begin(), names.end()})));
  }
  return found - names.begin();
}

}  // namespace ffnbench

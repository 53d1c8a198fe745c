#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/plot/history.h"
#include "analysis/plot/points.h"
#include "analysis/plot/ratios.h"
#include "cli/commands.h"
#include "report/plot/device_names.h"
#include "report/plot/script.h"
#include "report/reading.h"
#include "scenario/numbers.h"
#include "support/files.h"
#include "support/home.h"
#include "support/json.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

enum class FigureFormat { png, svg, pdf };

Setting setting_or(const Settings& flags, std::string_view key, const char* otherwise) {
  const Setting* given = flags.find(key);
  return given != nullptr ? *given : Setting{otherwise, fmt::format("--{}", key)};
}

std::string parse_formats(const Setting& list) {
  std::set<std::string_view> names;
  for (const std::string_view name : split(list.text, ','))
    names.insert(name_of(parse_format<FigureFormat>({std::string(name), list.origin})));
  return fmt::to_string(fmt::join(names, ","));
}

Ignored parse_ignored(const Setting* list) {
  Ignored ignored;
  if (list == nullptr) return ignored;
  for (const std::string_view word : split(list->text, ',')) {
    const std::string name = to_lower(word);
    if (name != "host" && name != "label")
      list->refuse(fmt::format("cannot ignore {:?}; {}", word, suggest(name, {"host", "label"})));
    (name == "host" ? ignored.host : ignored.label) = true;
  }
  return ignored;
}

PlotRows make_rows(const std::vector<LoadedResults>& results, const Setting* baseline, Ignored ignored) {
  PlotRows rows = list_points(results, ignored);
  name_devices(rows.devices, ignored);
  rows.baseline = baseline != nullptr ? find_device(rows, *baseline) : default_baseline(rows);
  rows.ratios = list_ratios(rows);
  const auto is_speed_up = [](const PlotRatio& ratio) { return ratio.kind == RatioKind::baseline && ratio.speed_up; };
  if (baseline != nullptr && rows.devices.size() > 1 && std::ranges::none_of(rows.ratios, is_speed_up))
    baseline->refuse(fmt::format("{} shares no measured case with another device", rows.devices[rows.baseline].name));
  rows.history = list_history(rows, ignored);
  return rows;
}

}  // namespace

int plot(const Invocation& invocation) {
  const Settings& flags = invocation.flags;
  const std::string formats = parse_formats(setting_or(flags, "format", "png,svg"));
  const Setting most_pages = setting_or(flags, "pages", "3");
  const std::int64_t pages = parse_size(most_pages.text, most_pages);
  const Ignored ignored = parse_ignored(flags.find("ignore"));
  const Setting output = setting_or(flags, "output", "plots");
  if (output.text.empty()) output.refuse("needs the name of a folder");

  const std::vector<LoadedResults> results = load_filtered(invocation.results, flags);
  const PlotRows rows = make_rows(results, flags.find("baseline"), ignored);
  const std::string folder = expand_home(output.text);
  require_writable_folder(folder, output.origin);
  become_plot_script({folder, formats, fmt::to_string(pages)}, to_json_line(rows));
}

}  // namespace ffnbench::cli

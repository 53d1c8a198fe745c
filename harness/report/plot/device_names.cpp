#include "report/plot/device_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "report/text_table.h"
#include "support/text.h"

namespace ffnbench {
namespace {

// Cut to fit a legend.
std::string shortened(const std::string& text) {
  constexpr std::size_t kMostBytes = 48;
  if (text.size() <= kMostBytes) return text;
  std::size_t end = kMostBytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;  // inside a character
  return text.substr(0, end) + "…";
}

const RunInfo& run_of(const PlotDevice& device) { return device.source->file.run; }

std::string name_among(const PlotDevice& device, const std::vector<PlotDevice>& devices, Ignored ignored) {
  const RunInfo& run = run_of(device);
  const auto any_other = [&](auto differs) { return std::ranges::any_of(devices, differs); };
  const auto is_namesake = [&](const PlotDevice& other) { return other.info->name == device.info->name; };
  std::vector<std::string> details;
  if (any_other([&](const PlotDevice& other) { return is_namesake(other) && other.info->id != device.info->id; }))
    details.push_back(shortened(device.info->id));
  if (device.threads &&
      any_other([&](const PlotDevice& other) { return is_namesake(other) && other.threads != device.threads; }))
    details.push_back(format_counted(*device.threads, "thread"));
  if (!ignored.label && run.label &&
      any_other([&](const PlotDevice& other) { return run_of(other).label != run.label; }))
    details.push_back(fmt::format("“{}”", shortened(*run.label)));

  std::string name = marked(shortened(device.info->name), device.info->software);
  if (!details.empty()) name += fmt::format(" ({})", fmt::join(details, ", "));
  if (!ignored.host && any_other([&](const PlotDevice& other) { return run_of(other).host != run.host; }))
    name += " on " + shortened(run.host);
  return printable(name);
}

bool is_called(const PlotDevice& device, const std::string& word) {
  const RunInfo& run = run_of(device);
  return word == device.info->id || word == device.info->backend || word == run.host || word == run.label;
}

bool is_in_file(const PlotRows& rows, std::size_t device, const std::string& file) {
  return std::ranges::any_of(rows.points, [&](const PlotPoint& point) {
    const std::filesystem::path& path = rows.runs[point.run]->path;
    return point.device == device && (file == path.string() || file == path.stem().string());
  });
}

}  // namespace

void name_devices(std::vector<PlotDevice>& devices, Ignored ignored) {
  std::set<std::string> taken;
  for (PlotDevice& device : devices) {
    const std::string name = device.name = name_among(device, devices, ignored);
    for (int number = 2; !taken.insert(device.name).second; ++number) device.name = fmt::format("{} #{}", name, number);
  }
}

std::size_t find_device(const PlotRows& rows, const Setting& baseline) {
  const std::string& word = baseline.text;
  std::map<int, std::vector<std::size_t>> by_fit;
  for (std::size_t i = 0; i < rows.devices.size(); ++i) {
    const PlotDevice& device = rows.devices[i];
    const std::array fits = {word == device.name, is_called(device, word), is_in_file(rows, i, word),
                             to_lower(device.name).find(to_lower(word)) != std::string::npos};
    by_fit[static_cast<int>(std::ranges::find(fits, true) - fits.begin())].push_back(i);
  }
  const auto& [fit, best] = *by_fit.begin();
  constexpr int kNoFit = 4;
  if (fit != kNoFit && best.size() == 1) return best.front();
  std::string choices;
  for (const std::size_t i : best) choices += "\n  --baseline " + shell_word(rows.devices[i].name);
  baseline.refuse(fmt::format("{:?} means {}; choose from{}", word,
                              fit == kNoFit ? "no device in these results" : "several devices", choices));
}

}  // namespace ffnbench

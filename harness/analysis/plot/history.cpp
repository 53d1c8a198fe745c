#include "analysis/plot/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "analysis/gate/comparison.h"
#include "support/grouping.h"
#include "support/input_error.h"

namespace ffnbench {
namespace {

using Line = std::vector<const PlotPoint*>;

// Runs of one build on one day under different labels compare set-ups, and are not a history.
bool is_history(const PlotRows& rows, const Line& line) {
  const auto build_and_day = [&](const PlotPoint* point) {
    const RunInfo& run = rows.runs[point->run]->file.run;
    return std::tuple(run.version, run.commit, run.start_time.substr(0, run.start_time.find('T')));
  };
  return std::ranges::any_of(line.begin() + 1, line.end(), [&](const PlotPoint* point) {
    return point->device == line.front()->device || build_and_day(point) != build_and_day(line.front());
  });
}

std::vector<Line> find_lines(const PlotRows& rows, Ignored ignored) {
  std::map<std::pair<std::size_t, std::string_view>, int> repeats;
  std::vector<const PlotPoint*> points;
  for (const PlotPoint& point : rows.points) {
    points.push_back(&point);
    ++repeats[{point.device, point.record->id}];
  }
  std::vector<Line> lines = group_by(points, [&](const PlotPoint* point) {
    const Record& record = *point->record;
    const bool own_line = repeats[{point->device, record.id}] > 1;
    return std::tuple(record.id, own_line ? std::optional(point->device) : std::nullopt,
                      ignored.host ? "" : rows.runs[point->run]->file.run.host, record.device,
                      rows.devices[point->device].info->hardware_id);
  });
  std::erase_if(lines, [&](const Line& line) { return !is_history(rows, line); });
  return lines;
}

// What changed in the software between two runs, which leaves out the runs' own settings.
std::vector<std::string> changes_in(const ComparedDevice& device) {
  constexpr std::array<std::string_view, 5> kSettings = {"host", "seed", "time", "device", "name"};
  std::vector<std::string> changes;
  for (const Difference& difference : device.differences) {
    if (std::ranges::find(kSettings, difference.what) != kSettings.end()) continue;
    const auto place = difference.what == "version" ? changes.begin() : changes.end();
    changes.insert(place,
                   difference.next ? fmt::format("{} {}", difference.what, *difference.next) : "no " + difference.what);
  }
  return changes;
}

// Whole runs go through the gate, because a verdict depends on how many cases are judged together.
void judge(const PlotRows& rows, std::size_t base_run, std::size_t new_run, const std::vector<HistoryStep*>& steps) {
  Comparison comparison;
  try {
    comparison = compare_results({*rows.runs[base_run]}, {*rows.runs[new_run]}, Criteria().threshold);
  } catch (const InputError& refusal) {
    for (HistoryStep* step : steps) step->reason = refusal.what();
    return;
  }
  std::map<std::pair<std::string_view, std::string_view>, const CaseComparison*> row_of;
  for (const CaseComparison& row : comparison.cases) row_of[{row.device, row.id}] = &row;
  for (HistoryStep* step : steps) {
    const Record& record = *rows.points[step->point].record;
    const CaseComparison& row = *row_of.at({record.device, record.id});
    step->verdict = row.verdict;
    step->ratio = row.ratio;
    step->reason = row.reason;
    for (const ComparedDevice& device : comparison.devices) {
      if (device.new_file && device.info.id == record.device) step->changes = changes_in(device);
    }
  }
}

}  // namespace

std::vector<HistoryStep> list_history(const PlotRows& rows, Ignored ignored) {
  const std::vector<Line> lines = find_lines(rows, ignored);
  std::vector<HistoryStep> steps;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    double first_us = 0;
    for (const PlotPoint* point : lines[line]) {
      HistoryStep& step = steps.emplace_back(point - rows.points.data(), line);
      if (!is_ok(point->record)) continue;
      const double latency_us = point->record->latency_us.value_or(0);
      if (first_us == 0) first_us = latency_us;
      step.relative_latency = latency_us / first_us;
    }
  }

  std::map<std::pair<std::size_t, std::size_t>, std::vector<HistoryStep*>> by_runs;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (steps[i].line != steps[i - 1].line) continue;
    by_runs[{rows.points[steps[i - 1].point].run, rows.points[steps[i].point].run}].push_back(&steps[i]);
  }
  for (const auto& [runs, judged] : by_runs) judge(rows, runs.first, runs.second, judged);
  return steps;
}

}  // namespace ffnbench

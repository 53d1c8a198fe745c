#include "analysis/plot/ratios.h"

#include <algorithm>
#include <map>

#include "analysis/contrasts.h"
#include "analysis/plot/points.h"
#include "support/grouping.h"

namespace ffnbench {
namespace {

using Group = std::vector<const PlotPoint*>;

// The sets of current points that are equal but for what `mask` clears of their case or device.
std::vector<Group> group(const PlotRows& rows, auto mask) {
  Group current;
  for (const PlotPoint& point : rows.points) {
    if (point.current) current.push_back(&point);
  }
  return group_by(current, [&](const PlotPoint* point) {
    std::pair key(shared_case(*point), point->device);
    mask(key.first, key.second);
    return key;
  });
}

std::vector<Group> across_devices(const PlotRows& rows) {
  return group(rows, [](Case&, std::size_t& device) { device = 0; });
}

Group measured(Group points) {
  std::erase_if(points, [](const PlotPoint* point) { return !is_ok(point->record); });
  return points;
}

std::optional<double> quotient(std::optional<double> above, std::optional<double> below) {
  return above > 0.0 && below > 0.0 ? std::optional(above.value_or(0) / below.value_or(1)) : std::nullopt;
}

class RatioList {
 public:
  explicit RatioList(const PlotRows& rows) : rows_(rows) {}

  void add(RatioKind kind, const PlotPoint* point, const PlotPoint* base) {
    const Record& record = *point->record;
    const Record& other = *base->record;
    PlotRatio& ratio = ratios.emplace_back(kind, point - rows_.points.data(), base - rows_.points.data());
    ratio.weight_ratio = weight_ratio(record, other);
    if (!is_ok(&record) || !is_ok(&other)) return;
    ratio.speed_up = quotient(other.latency_us, record.latency_us);
    ratio.floor_speed_up = quotient(other.floor_us, record.floor_us);
    ratio.tie = ratio.speed_up && is_tie(*ratio.speed_up, record, other);
  }

  // The rest of `points` against the first of them for which `is_base` holds.
  void add_against(RatioKind kind, const Group& points, auto is_base) {
    const auto base = std::ranges::find_if(points, is_base);
    if (base == points.end()) return;
    for (const PlotPoint* point : points) {
      if (point != *base) add(kind, point, *base);
    }
  }

  std::vector<PlotRatio> ratios;

 private:
  const PlotRows& rows_;
};

bool any_point(const PlotPoint* /*point*/) { return true; }

void add_budgets(RatioList& list, const Group& of_device) {
  std::vector<const Record*> records;
  std::map<const Record*, const PlotPoint*> point_of;
  for (const PlotPoint* point : of_device) point_of[records.emplace_back(point->record)] = point;
  for (const Contrast& contrast : find_contrasts(records).equal_budget) {
    Group points;
    for (const Record* record : contrast) points.push_back(point_of[record]);
    list.add_against(RatioKind::budget, points, any_point);
  }
}

}  // namespace

std::size_t default_baseline(const PlotRows& rows) {
  std::optional<std::pair<bool, std::size_t>> best;
  for (const Group& points : across_devices(rows)) {
    const Group timed = measured(points);
    if (timed.size() < 2) continue;
    for (const PlotPoint* point : timed) {
      const std::pair rank(point->record->software, point->device);
      best = std::min(rank, best.value_or(rank));
    }
  }
  return best ? best->second : 0;
}

std::vector<PlotRatio> list_ratios(const PlotRows& rows) {
  RatioList list(rows);
  for (const Group& points : across_devices(rows)) {
    list.add_against(RatioKind::baseline, points,
                     [&](const PlotPoint* point) { return point->device == rows.baseline; });
    Group timed = measured(points);
    std::ranges::stable_sort(timed, {}, [](const PlotPoint* point) { return point->record->latency_us; });
    if (timed.size() > 1) list.add(RatioKind::lead, timed[0], timed[1]);
  }
  for (const Group& points : group(rows, [](Case& spec, std::size_t&) { spec = {}; })) add_budgets(list, points);
  for (const Group& points : group(rows, [](Case& spec, std::size_t&) { spec.kernel = {}; })) {
    list.add_against(RatioKind::fusion, points,
                     [](const PlotPoint* point) { return point->record->spec.kernel == Kernel::unfused; });
  }
  for (const Group& points : group(rows, [](Case& spec, std::size_t&) { spec.precision = {}; })) {
    Group widest_first = measured(points);
    std::ranges::sort(widest_first, {}, [](const PlotPoint* point) { return point->record->spec.precision; });
    list.add_against(RatioKind::precision, widest_first, any_point);
  }
  return std::move(list.ratios);
}

}  // namespace ffnbench

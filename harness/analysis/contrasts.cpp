#include "analysis/contrasts.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "scenario/width.h"
#include "spec/cost.h"
#include "support/grouping.h"

namespace ffnbench {
namespace {

using ByWidth = std::map<std::int64_t, Contrast>;

// The sets of measured records whose cases are equal but for the fields that `mask` clears.
std::vector<Contrast> group(std::vector<const Record*> records, auto mask) {
  std::erase_if(records, [](const Record* record) { return !is_ok(record) || record->latency_us.value_or(0) <= 0; });
  return group_by(records, [&](const Record* record) {
    Case key = record->spec;
    mask(key);
    return key;
  });
}

Contrast joined(Contrast first, const Contrast& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The gated blocks that have as many weights as a plain one of width `plain`: those with two thirds of that width,
// rounded up as --match-budget and --multiple-of do it, or else a little below, as a width picked by hand may be.
const Contrast* with_budget_of(std::int64_t plain, const ByWidth& gated) {
  constexpr double kMostExcess = 0.25;
  constexpr double kMostShortfall = 0.05;
  constexpr std::int64_t kLargestUsualMultiple = 256;
  const auto above = gated.lower_bound(matching_gated_width(plain, 1));
  if (above != gated.end()) {
    if (excess_of_gated(plain, above->first) <= kMostExcess) return &above->second;
    // Rounding up to a multiple can add far more than that to a narrow block.
    for (std::int64_t multiple = 2; multiple <= kLargestUsualMultiple && above->first != plain; multiple *= 2) {
      if (above->first == matching_gated_width(plain, multiple)) return &above->second;
    }
  }
  if (above == gated.begin()) return nullptr;
  const auto below = std::prev(above);
  return excess_of_gated(plain, below->first) >= -kMostShortfall ? &below->second : nullptr;
}

}  // namespace

Contrasts find_contrasts(const std::vector<const Record*>& records) {
  Contrasts contrasts;
  const auto any_design = [](Case& spec) {
    spec.hidden = 0;
    spec.block = {};
    spec.bias = false;
  };
  for (const Contrast& designs : group(records, any_design)) {
    ByWidth plain;
    ByWidth gated;
    for (const Record* record : designs)
      (record->spec.block.gated ? gated : plain)[record->spec.hidden].push_back(record);
    for (const auto& [width, blocks] : plain) {
      if (const Contrast* match = with_budget_of(width, gated))
        contrasts.equal_budget.push_back(joined(blocks, *match));
      if (gated.contains(width)) contrasts.equal_width.push_back(joined(blocks, gated[width]));
    }
  }
  for (Contrast& widths : group(records, [](Case& spec) { spec.hidden = 0; })) {
    std::ranges::sort(widths, {}, [](const Record* record) { return record->spec.hidden; });
    if (widths.size() > 1) contrasts.across_widths.push_back(std::move(widths));
  }
  return contrasts;
}

double weight_ratio(const Record& record, const Record& base) {
  return static_cast<double>(weight_count(record.spec)) / static_cast<double>(weight_count(base.spec));
}

bool is_tie(double ratio, const Record& one, const Record& other) {
  constexpr double kLeastNoise = 0.01;  // samples taken in one go can agree far better than two runs do
  return std::abs(ratio - 1) <= std::max(one.noise.value_or(0) + other.noise.value_or(0), kLeastNoise);
}

}  // namespace ffnbench

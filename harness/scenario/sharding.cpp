#include "scenario/sharding.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

#include "spec/cost.h"

namespace ffnbench {

std::int64_t effort_us(const Case& spec, double time_s) {
  constexpr std::int64_t kSetUpUs = 300'000;
  constexpr std::int64_t kBytesPerUs = 1000;
  constexpr std::int64_t kFlopsPerUs = 50'000;
  return kSetUpUs + std::llround(time_s * 1e6) + weight_bytes(spec) / kBytesPerUs + flop_count(spec) / kFlopsPerUs;
}

// The largest case goes first, and each to the part that has least so far.
std::set<Case> share_of(const Shard& shard, const std::vector<Case>& cases, double time_s) {
  std::vector<std::pair<std::int64_t, const Case*>> by_effort;
  by_effort.reserve(cases.size());
  for (const Case& spec : cases) by_effort.emplace_back(effort_us(spec, time_s), &spec);
  std::ranges::sort(by_effort, std::greater());

  using Load = std::pair<double, int>;  // the effort so far, and the part
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int index = 1; index <= shard.count; ++index) loads.emplace(0, index);
  std::set<Case> share;
  for (const auto& [effort, spec] : by_effort) {
    const auto [load, index] = loads.top();
    loads.pop();
    loads.emplace(load + static_cast<double>(effort), index);
    if (index == shard.index) share.insert(*spec);
  }
  return share;
}

}  // namespace ffnbench

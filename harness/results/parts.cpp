#include "results/parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "results/differences.h"
#include "support/grouping.h"

namespace ffnbench {
namespace {

constexpr std::size_t kMostListed = 4;

struct PartFile {
  LoadedResults* results;
  Shard shard;

  const RunInfo& run() const { return results->file.run; }
};

using Parts = std::vector<PartFile>;

std::set<int> indices_of(const Parts& parts) {
  std::set<int> indices;
  for (const PartFile& part : parts) indices.insert(part.shard.index);
  return indices;
}

// "runs/monday-" for runs/monday-2.json, if that is part 2. Empty if the path does not hold the part's number.
std::string family_of(const PartFile& part) {
  constexpr std::string_view kDigits = "0123456789";
  std::string path = std::filesystem::path(part.results->path).replace_extension();
  const std::string of_count = fmt::format("of{}", part.shard.count);
  if (path.ends_with(of_count)) return "";  // a default name, which differs from part to part
  const std::size_t end = path.find_last_of(kDigits) + 1;
  if (end == 0) return "";
  const std::size_t start = path.find_last_not_of(kDigits, end - 1) + 1;
  return std::strtoll(path.c_str() + start, nullptr, 10) == part.shard.index ? path.erase(start, end - start) : "";
}

// A sweep that was run several times has each part several times. Their names tell the runs apart, or else their times.
std::vector<Parts> separate_repeats(Parts parts) {
  if (indices_of(parts).size() == parts.size()) return {parts};
  std::ranges::stable_sort(parts, {}, [](const PartFile& part) { return part.run().start_time; });
  std::map<std::pair<std::string, int>, int> seen;
  return group_by(parts, [&](const PartFile& part) {
    const std::string family = family_of(part);
    return std::pair(family, seen[{family, part.shard.index}]++);
  });
}

// "a, b, c, d and 3 more"
template <typename Item>
std::string short_list(const std::set<Item>& items) {
  const std::size_t listed = std::min(items.size(), kMostListed);
  return fmt::format("{}{}", fmt::join(items.begin(), std::next(items.begin(), static_cast<int>(listed)), ", "),
                     items.size() > listed ? fmt::format(" and {} more", items.size() - listed) : "");
}

std::optional<std::string> name_missing(const Parts& parts) {
  const int count = parts.front().shard.count;
  const std::set<int> present = indices_of(parts);
  std::set<int> missing;
  for (int index = 1; index <= count; ++index) {
    if (!present.contains(index)) missing.insert(missing.end(), index);
  }
  if (missing.empty()) return std::nullopt;
  return fmt::format("part{} {} of {}", missing.size() > 1 ? "s" : "", short_list(missing), count);
}

std::vector<Record> take_in_plan_order(const Parts& parts) {
  std::multimap<std::int64_t, Record*> by_position;
  for (const PartFile& part : parts) {
    ResultFile& file = part.results->file;
    for (std::size_t i = 0; i < file.results.size(); ++i) {
      by_position.emplace(file.positions && i < file.positions->size() ? (*file.positions)[i] : 0, &file.results[i]);
    }
  }
  std::vector<Record> records;
  records.reserve(by_position.size());
  for (const auto& [position, record] : by_position) records.push_back(std::move(*record));
  return records;
}

LoadedResults join(const Parts& parts) {
  LoadedResults whole{.path = parts.front().results->path,
                      .file = {.run = parts.front().run(), .devices = {}, .results = take_in_plan_order(parts)},
                      .missing_parts = name_missing(parts)};
  RunInfo& run = whole.file.run;
  std::set<std::string> hosts;
  for (const PartFile& part : parts) {
    hosts.insert(part.run().host);
    run.start_time = std::min(run.start_time, part.run().start_time);
    run.complete &= part.run().complete && !whole.missing_parts;
    if (run.pairing != part.run().pairing) run.pairing.reset();
    for (const MeasuredDevice& device : part.results->file.devices) merge_device(whole.file.devices, device);
  }
  run.host = short_list(hosts);
  run.shard.reset();
  return whole;
}

}  // namespace

std::vector<LoadedResults> join_parts(std::vector<LoadedResults> files) {
  std::map<const LoadedResults*, LoadedResults> runs;  // by the place of their first file
  Parts parts;
  for (LoadedResults& each : files) {
    if (each.file.run.shard) {
      parts.push_back({&each, *each.file.run.shard});
    } else {
      runs.emplace(&each, std::move(each));
    }
  }
  for (const Parts& alike : group_by(parts, [](const PartFile& part) { return conditions_of(part.results->file); })) {
    for (Parts& run : separate_repeats(alike)) {
      std::ranges::sort(run, {}, &PartFile::results);
      runs.emplace(run.front().results, join(run));
    }
  }
  std::vector<LoadedResults> joined;
  joined.reserve(runs.size());
  for (auto& [place, run] : runs) joined.push_back(std::move(run));
  return joined;
}

std::string shortfall_of(const LoadedResults& results) {
  const RunInfo& run = results.file.run;
  std::string text;
  if (run.shard) text += fmt::format(", part {} of {}", run.shard->index, run.shard->count);
  if (!run.complete) text += ", incomplete run";
  if (results.missing_parts) text += ", missing " + *results.missing_parts;
  return text;
}

}  // namespace ffnbench

#include "results/loading.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "results/journal.h"
#include "results/json.h"
#include "results/parts.h"
#include "support/files.h"
#include "support/host_limits.h"
#include "support/input_error.h"
#include "support/integers.h"
#include "support/text.h"

namespace ffnbench {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_meant_by(const fs::path& argument) {
  std::error_code ignored;  // reading the file reports it
  if (fs::is_directory(argument, ignored)) {
    std::vector<fs::path> files;
    for (const fs::path& path : fs::directory_iterator(argument, ignored)) {
      // Hidden files include the "._NAME.json" that macOS adds to archives and shared drives.
      const std::string extension = to_lower(path.extension().string());
      const bool is_journal = extension == ".jsonl" && !fs::is_empty(path, ignored);  // empty as a run starts
      if ((extension == ".json" || is_journal) && !path.filename().string().starts_with('.')) files.push_back(path);
    }
    if (files.empty()) throw InputError(fmt::format("{}: this folder holds no .json files", argument.string()));
    std::ranges::sort(files);
    return files;
  }
  if (to_lower(argument.extension().string()) == ".csv") {
    const fs::path json = fs::path(argument).replace_extension(".json");
    if (!fs::exists(json, ignored)) {
      throw InputError(fmt::format("{}: results are read from the JSON beside a CSV, and {} is not there",
                                   argument.string(), json.string()));
    }
    return {json};
  }
  const fs::path named =
      argument.extension() == ".json" ? argument.string() : argument.string() + ".json";  // as -o takes it
  for (const fs::path& path : {argument, named, fs::path(named.string() + 'l')}) {
    if (fs::exists(path, ignored)) return {path};
  }
  return {argument};
}

// Line by line, since a long run's journal outgrows any limit on size.
ResultFile replay_journal(const fs::path& path) {
  constexpr std::int64_t kMaxLineBytes = 16 * kMiB;
  constexpr const char* kNoJournal = "not the journal of an ffnbench run";
  Journal journal;
  std::size_t number = 0;
  read_lines(path, kMaxLineBytes, [&](std::string_view line) {
    ++number;
    try {
      if (!trim(line).empty()) journal.add(from_json<JournalEntry>(line));
    } catch (const JsonError& error) {
      if (number == 1) throw JsonError(kNoJournal);
      throw JsonError(fmt::format("line {} is damaged, and the rest can be read without it: {}", number, error.what()));
    }
  });
  ResultFile file = journal.results();
  if (file.run.version.empty()) throw JsonError(kNoJournal);
  return file;
}

ResultFile read_result_file(const fs::path& path) {
  constexpr std::int64_t kMemoryPerByte = 8;  // the text, its tree and the records, with some to spare
  return parse_result_file(read_file(path, std::max(1024 * kMiB, HostLimits().free_bytes() / kMemoryPerByte)));
}

ResultFile load(const fs::path& path) {
  try {
    return to_lower(path.extension().string()) == ".jsonl" ? replay_journal(path) : read_result_file(path);
  } catch (const JsonError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

// A resumed run's journal holds all that its JSON does, and more.
void drop_superseded(std::vector<LoadedResults>& files) {
  std::map<std::string, std::string> start_times;
  for (const LoadedResults& each : files) start_times[each.path] = each.file.run.start_time;
  std::erase_if(files, [&](const LoadedResults& each) {
    const auto journal = start_times.find(each.path.string() + 'l');
    return journal != start_times.end() && journal->second == each.file.run.start_time;
  });
}

}  // namespace

std::vector<LoadedResults> load_results(const std::vector<std::string>& arguments) {
  std::vector<LoadedResults> loaded;
  std::set<fs::path> seen;  // `show results/*` names each run twice, as JSON and as CSV
  for (const std::string& argument : arguments) {
    for (const fs::path& path : files_meant_by(argument)) {
      if (seen.insert(fs::absolute(path).lexically_normal()).second) loaded.push_back({path, load(path)});
    }
  }
  std::error_code ignored;
  if (arguments.size() == 1 && !fs::is_directory(arguments.front(), ignored)) return loaded;
  drop_superseded(loaded);
  return join_parts(std::move(loaded));
}

}  // namespace ffnbench

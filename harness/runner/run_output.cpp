#include "runner/run_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "results/csv.h"
#include "results/loading.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/json.h"
#include "support/text.h"

namespace ffnbench {
namespace {

namespace fs = std::filesystem;

bool exists(const std::string& path) {
  std::error_code ignored;  // opening the journal reports it
  return fs::exists(path, ignored);
}

std::string unused_stem(const fs::path& folder, const RunInfo& run) {
  std::string time = run.start_time;
  std::erase_if(time, [](char letter) { return letter == '-' || letter == ':' || letter == 'Z'; });
  std::ranges::replace(time, 'T', '-');
  const std::string part = run.shard ? fmt::format("-{}of{}", run.shard->index, run.shard->count) : "";
  const std::string first = folder / fmt::format("{}-{}", run.host, time);
  std::string stem = first + part;
  for (int count = 2; exists(stem + ".json") || exists(stem + ".csv") || exists(stem + ".jsonl"); ++count) {
    stem = fmt::format("{}-{}{}", first, count, part);
  }
  return stem;
}

std::string stem_for(const fs::path& name, IfTaken if_taken, const RunInfo& run) {
  if (!name.has_filename() || name.filename() == "." || name.filename() == "..") {
    if (if_taken == IfTaken::resume) throw InputError("--resume: give the name of the results to continue with -o");
    return unused_stem(name, run);
  }
  const std::string extension = to_lower(name.extension().string());
  const bool has_ours = extension == ".json" || extension == ".csv" || extension == ".jsonl";
  return has_ours ? fs::path(name).replace_extension() : name;
}

std::string with_writable_folder(std::string stem) {
  const fs::path folder = fs::path(stem).parent_path();
  require_writable_folder(folder.empty() ? "." : folder, "-o");
  return stem;
}

}  // namespace

RunOutput::RunOutput(const std::optional<std::string>& name, IfTaken if_taken, const RunInfo& run)
    : stem_(with_writable_folder(stem_for(name.value_or("results/"), if_taken, run))), journal_file_(path(".jsonl")) {
  const auto taken = [&](const std::string& file, std::string_view how) {
    if (if_taken != IfTaken::refuse) return;
    throw InputError(fmt::format("-o: {} {}; choose another name, or add --resume or --overwrite", file, how));
  };
  if (!journal_file_.is_empty()) taken(path(".jsonl"), "holds a run that was cut short, which `ffnbench show` reads");
  for (const std::string& file : {path(".json"), path(".csv")}) {
    if (!exists(file)) continue;
    if (!fs::is_regular_file(file)) throw InputError(fmt::format("-o: {} is not a file; choose another name", file));
    taken(file, "exists");
  }
}

std::optional<LoadedResults> RunOutput::earlier_results() const {
  for (const std::string& file : {path(journal_file_.is_empty() ? ".json" : ".jsonl"), path(".csv")}) {
    if (exists(file)) return std::move(load_results({file}).front());
  }
  return std::nullopt;
}

void RunOutput::start(const std::vector<JournalEntry>& entries) {
  std::string lines;
  for (const JournalEntry& entry : entries) {
    journal_.add(entry);
    lines += to_json_line(entry);
  }
  journal_file_.replace(lines);
}

void RunOutput::add(const JournalEntry& entry) {
  journal_.add(entry);
  journal_file_.append(to_json_line(entry));
}

bool RunOutput::save(const ResultFile& file) {
  const bool replaces = !file.results.empty() || file.run.complete || !exists(path(".json"));
  if (replaces) {
    replace_file(path(".json"), to_json_document(file));
    replace_file(path(".csv"), to_csv(file.results));
  }
  fs::remove(path(".jsonl"));
  return replaces;
}

}  // namespace ffnbench

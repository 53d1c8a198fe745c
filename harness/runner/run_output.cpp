#include "runner/run_output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "results/csv.h"
#include "results/json.h"
#include "support/files.h"
#include "support/input_error.h"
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
  const std::string first = folder / fmt::format("{}-{}", run.host, time);
  std::string stem = first;
  for (int count = 2; exists(stem + ".json") || exists(stem + ".csv") || exists(stem + ".jsonl"); ++count) {
    stem = fmt::format("{}-{}", first, count);
  }
  return stem;
}

std::string stem_for(const fs::path& name, const RunInfo& run) {
  if (!name.has_filename() || name.filename() == "." || name.filename() == "..") return unused_stem(name, run);
  const std::string extension = to_lower(name.extension().string());
  return extension == ".json" || extension == ".csv" ? fs::path(name).replace_extension() : name;
}

}  // namespace

RunOutput::RunOutput(const std::optional<std::string>& name, bool overwrite, const RunInfo& run)
    : stem_(stem_for(name.value_or("results/"), run)) {
  for (const std::string& file : {path(".json"), path(".csv")}) {
    if (!exists(file)) continue;
    if (!fs::is_regular_file(file)) throw InputError(fmt::format("-o: {} is not a file; choose another name", file));
    if (!overwrite) throw InputError(fmt::format("-o: {} exists; choose another name, or add --overwrite", file));
  }
  const fs::path folder = fs::path(stem_).parent_path();
  require_writable_folder(folder.empty() ? "." : folder, "-o");
  claim(overwrite);
}

RunOutput::~RunOutput() {
  struct stat journal{};
  const bool unused = fstat(descriptor_, &journal) == 0 && journal.st_nlink > 0 && journal.st_size == 0;
  if (unused) unlink(path(".jsonl").c_str());
  close(descriptor_);
}

void RunOutput::claim(bool overwrite) {
  const std::string journal = path(".jsonl");
  descriptor_ = open(journal.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  const auto refuse = [&](std::string_view problem) {
    close(descriptor_);
    throw InputError(fmt::format("-o: {} {}", journal, problem));
  };
  if (descriptor_ < 0) refuse(fmt::format("cannot be written: {}; choose another name", std::strerror(errno)));
  // Other errors mean a file system without locks, as on some clusters, which is no reason not to run.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("is being written by another run; choose another name");
  }
  if (!overwrite && lseek(descriptor_, 0, SEEK_END) > 0) {
    refuse("holds a run that was cut short, which `ffnbench show` reads; choose another name, or add --overwrite");
  }
  if (ftruncate(descriptor_, 0) != 0) refuse(fmt::format("cannot be written: {}", std::strerror(errno)));
}

void RunOutput::add(const JournalEntry& entry) {
  journal_.add(entry);
  const std::string line = to_json_line(entry);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path(".jsonl"));
    rest.remove_prefix(written);
  }
}

bool RunOutput::save(const ResultFile& file) {
  const bool replaces = !file.results.empty() || !exists(path(".json"));
  if (replaces) {
    replace_file(path(".json"), to_json_document(file));
    replace_file(path(".csv"), to_csv(file.results));
  }
  fs::remove(path(".jsonl"));
  return replaces;
}

}  // namespace ffnbench

#include "runner/run_info.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <fstream>

#include "runner/build_info.h"

namespace ffnbench {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return quoted + "'";
}

std::string distribution_name() {
  constexpr std::string_view kKey = "PRETTY_NAME=";
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    std::erase(line, '"');
    if (line.starts_with(kKey)) return line.substr(kKey.size()) + ", ";
  }
  return "";
}

}  // namespace

RunInfo describe_run(const RunOptions& options, const std::vector<std::string>& arguments) {
  utsname system{};
  uname(&system);
  std::string command = "ffnbench";
  for (const std::string& argument : arguments) command += ' ' + shell_word(argument);
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return {.version = std::string(program_version()),
          .commit = program_commit().empty() ? std::nullopt : std::optional<std::string>(program_commit()),
          .command = command,
          .start_time = fmt::format("{:%FT%TZ}", now),
          .seed = options.seed,
          .time_s = options.time_s,
          .label = options.label,
          .host = system.nodename,
          .os = fmt::format("{}{} {} {}", distribution_name(), system.sysname, system.release, system.machine),
          .compiler = std::string(program_compiler())};
}

}  // namespace ffnbench

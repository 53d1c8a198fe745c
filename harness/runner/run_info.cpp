#include "runner/run_info.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <set>

#include "ffn/random_bits.h"
#include "results/json.h"
#include "runner/build_info.h"
#include "runner/inventory.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench {
namespace {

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
  if (options.label && !is_utf8(*options.label)) throw InputError("--label: not UTF-8 text; retype it in UTF-8");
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
          .rounds = options.rounds,
          .pairing = std::nullopt,
          .label = options.label,
          .host = system.nodename,
          .os = fmt::format("{}{} {} {}", distribution_name(), system.sysname, system.release, system.machine),
          .compiler = std::string(program_compiler()),
          .shard = options.shard};
}

std::string identify_build(const std::vector<DeviceSchedule>& schedule) {
  std::set<std::string> workers;
  for (const DeviceSchedule& entry : schedule) workers.insert(worker_command(entry.device.backend).front());
  std::uint64_t digest = 0;
  const auto add = [&](const std::string& program) {
    std::ifstream file(program, std::ios::binary);
    std::string chunk(1 << 16, '\0');
    while (const std::size_t count = file.read(chunk.data(), std::ssize(chunk)).gcount()) {
      digest = random_bits(digest, std::hash<std::string_view>()({chunk.data(), count}));
    }
  };
  add("/proc/self/exe");
  std::ranges::for_each(workers, add);
  return fmt::format("{:016x}", digest);
}

}  // namespace ffnbench

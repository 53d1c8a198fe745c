#include "runner/run_info.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <set>

#include "runner/build_info.h"
#include "runner/inventory.h"
#include "support/host_names.h"
#include "support/input_error.h"
#include "support/random_bits.h"
#include "support/text.h"
#include "support/this_process.h"
#include "support/unicode.h"

namespace ffnbench {

RunInfo describe_run(const RunOptions& options, const std::vector<std::string>& arguments) {
  if (options.label && !is_utf8(*options.label)) throw InputError("--label: not UTF-8 text; retype it in UTF-8");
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
          .host = host_name(),
          .os = operating_system_name(),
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
  add(kThisProgram);
  std::ranges::for_each(workers, add);
  return fmt::format("{:016x}", digest);
}

}  // namespace ffnbench

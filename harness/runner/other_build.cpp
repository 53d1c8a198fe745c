#include "runner/other_build.h"

#include <fmt/format.h>

#include <reproc++/run.hpp>

#include "support/input_error.h"
#include "support/integers.h"
#include "support/interruption.h"
#include "support/json.h"
#include "support/text.h"

namespace ffnbench {
namespace {

// What a command prints, if it succeeds.
std::optional<std::string> output_of(const Command& command) {
  reproc::options options;
  options.deadline = reproc::milliseconds(180'000);
  options.stop = {
      {reproc::stop::wait, reproc::milliseconds(1000)}, {reproc::stop::kill, reproc::milliseconds(5000)}, {}};
  options.redirect.in.type = options.redirect.err.type = reproc::redirect::discard;
  std::string output;
  const auto keep = [&](reproc::stream /*stream*/, const std::uint8_t* bytes, std::size_t count) {
    output.append(bytes, bytes + count);
    return std::ssize(output) > kMiB ? std::make_error_code(std::errc::message_size) : std::error_code();
  };
  const auto [code, error] = reproc::run(command, options, keep, reproc::sink::null);
  if (interrupting_signal() != 0) throw Interrupted();
  if (error)
    throw InputError(
        fmt::format("{}: cannot be run: {}; give the path of an ffnbench program", command.front(), error.message()));
  return code == 0 ? std::optional(output) : std::nullopt;
}

}  // namespace

OtherBuild::OtherBuild(std::string program) : program_(std::move(program)) {
  const std::string version = output_of({program_, "--version"}).value_or("");
  const std::vector<std::string_view> words = split(version, ' ');
  if (words.size() < 2 || words[0] != "ffnbench") {
    throw InputError(
        fmt::format("{}: does not answer --version as ffnbench does; give a build's bin/ffnbench", program_));
  }
  const std::optional<std::string> identity = output_of({program_, "worker"});
  if (!identity) {
    throw InputError(
        fmt::format("{}: this ffnbench {} has no `worker` command, so --paired cannot measure it; give a build of "
                    "0.2.0 or later, or run each build and compare the result files",
                    program_, words[1]));
  }
  try {
    identity_ = from_json<RunInfo>(*identity);
    inventory_ = from_json<Inventory>(output_of({program_, "devices", "--json"}).value_or(""));
  } catch (const JsonError& error) {
    throw InputError(fmt::format("{}: cannot read what it says of itself and its devices: {}", program_, error.what()));
  }
}

RunInfo OtherBuild::stamp(RunInfo run) const {
  run.version = identity_.version;
  run.commit = identity_.commit;
  run.compiler = identity_.compiler;
  return run;
}

}  // namespace ffnbench

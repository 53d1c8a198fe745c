// The main loop of every ffnbench-BACKEND program: requests come in on stdin, and replies go out on stdout.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "backend/backend.h"
#include "protocol/messages.h"
#include "support/json.h"
#include "support/terminal.h"
#include "support/this_process.h"
#include "worker/announcements.h"
#include "worker/check_case.h"
#include "worker/measure_case.h"
#include "worker/measure_ceiling.h"

namespace ffnbench {
namespace {

Reply answer(const Request& request, Device& device) {
  const Setbacks setbacks = request.setbacks.value_or(Setbacks());
  const bool checks = request.check.value_or(false);
  if (request.ceiling && checks) return {.checked = check_probes(device, request.spec, *request.ceiling, setbacks)};
  if (request.ceiling) return {.ceiling = measure_ceiling(device, request.spec, *request.ceiling, setbacks)};
  if (request.probe) return {.probe_us = time_probe_us(device, request.spec, *request.probe)};
  return checks ? check_case(device, request) : measure_case(device, request);
}

void serve() {
  // Libraries print to stdout (ONEDNN_VERBOSE does), so replies get that channel to themselves.
  std::FILE* replies = take_over_stdout();
  const auto send = [&](const auto& message) {
    fmt::print(replies, "{}", to_json_line(message));
    std::fflush(replies);
  };

  std::vector<std::unique_ptr<Device>> devices;
  Greeting greeting;
  try {
    devices = open_devices();
    for (const auto& device : devices) greeting.devices.push_back(device->info());
    greeting.unusable = unusable_devices;
  } catch (const std::exception& error) {
    greeting = {.unavailable = error.what()};
  }
  send(greeting);

  for (std::string line; std::getline(std::cin, line);) {
    const auto request = from_json<Request>(line);
    const auto found = std::ranges::find(greeting.devices, request.device, &DeviceInfo::id);
    if (found == greeting.devices.end()) throw std::runtime_error(request.device + " is gone");
    send_progress_to([&](const Progress& progress) {
      if (request.setbacks) send(Reply{.progress = progress});
    });
    if (request.setbacks) send(Reply{.progress = Progress()});  // tells the runner to expect more of these
    send(answer(request, *devices[found - greeting.devices.begin()]));
  }
}

}  // namespace
}  // namespace ffnbench

int main(int argc, char** /*argv*/) {
  if (argc > 1 || ffnbench::is_terminal(ffnbench::StandardStream::in)) {
    std::cerr << "This is a worker that ffnbench starts. Try `ffnbench --help`.\n";
    return 2;
  }
  ffnbench::tie_to_parent();  // Ctrl-C is for the runner, and must not look like a crash here
  try {
    ffnbench::serve();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';  // the runner records it, and starts a fresh worker
    return 1;
  }
}

#include "runner/worker_process.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <span>

#include "support/integers.h"
#include "support/interruption.h"
#include "support/json.h"
#include "support/text.h"

namespace ffnbench {
namespace {

constexpr double kStartSeconds = 60;
constexpr reproc::milliseconds kPollInterval{100};
constexpr std::size_t kStderrTailBytes = 1000;

// Less what would change a case's timing, threads or arithmetic without the record showing it.
std::map<std::string, std::string> worker_environment() {
  constexpr std::array kHidden = {"BENCHMARK_",
                                  "OMP_",
                                  "GOMP_",
                                  "KMP_",
                                  "HWLOC_",
                                  "ONEDNN_VERBOSE",
                                  "DNNL_VERBOSE",
                                  "NVIDIA_TF32_OVERRIDE",
                                  "CUBLAS_",
                                  "CUBLASLT_",
                                  "CUDA_LAUNCH_BLOCKING"};
  std::map<std::string, std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    if (std::ranges::any_of(kHidden, [&](const char* prefix) { return text.starts_with(prefix); })) continue;
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

}  // namespace

void become_worker(const Command& command) {
  const reproc::env environment = worker_environment();
  const reproc::arguments arguments = command;
  execve(command.front().c_str(), const_cast<char* const*>(arguments.data()),
         const_cast<char* const*>(environment.data()));
  throw std::system_error(errno, std::generic_category(), "cannot start " + command.front());
}

WorkerProcess::WorkerProcess(const Command& command) {
  reproc::options options;
  options.env.behavior = reproc::env::empty;
  options.env.extra = worker_environment();
  options.redirect.err.type = reproc::redirect::pipe;
  options.stop.first = {reproc::stop::kill, reproc::milliseconds(500)};
  if (const std::error_code error = process_.start(command, options)) {
    fail(Status::crashed, fmt::format("cannot start {}: {}", command.front(), error.message()));
  }
  AwakeClock clock;
  const std::optional<std::string> line = read_line(clock, kStartSeconds);
  if (!line) fail(Status::timeout, fmt::format("the worker did not start within {} s", kStartSeconds));
  greeting_ = parse<Greeting>(*line);
}

WorkerProcess::~WorkerProcess() {
  if (!process_.kill()) wait_for_exit();  // so that the next worker finds the memory free
}

void WorkerProcess::finish() {
  if (!process_.close(reproc::stream::in)) wait_for_exit();
}

// The wait is bounded because a process stuck in a driver can outlast even SIGKILL.
std::optional<int> WorkerProcess::wait_for_exit() {
  constexpr int kPolls = 50;
  for (int poll = 0; poll < kPolls && interrupting_signal() == 0; ++poll) {
    if (const auto [code, error] = process_.wait(kPollInterval); !error) return code;
  }
  return std::nullopt;
}

Reply WorkerProcess::ask(const Request& request, Deadline deadline) {
  stderr_tail_.clear();
  trial_.reset();
  const std::string question = to_json_line(request);
  if (process_.write(reinterpret_cast<const std::uint8_t*>(question.data()), question.size()).second) fail_as_dead();
  AwakeClock clock;
  double heard_s = 0;
  // The other build in a paired comparison may be one that never reports progress, and then needs the whole case's
  // time.
  constexpr double kStepsInACase = 20;
  const auto allowed_s = [&] {
    return deadline.seconds * (deadline.restarts && !reports_progress_ ? kStepsInACase : 1);
  };
  while (const auto line = read_line(clock, (deadline.restarts ? heard_s : 0) + allowed_s())) {
    auto reply = parse<Reply>(*line);
    if (reply.progress) {
      trial_ = reply.progress->trial;
      heard_s = clock.tick();
      reports_progress_ = true;
      continue;
    }
    const bool is_answer =
        request.check ? reply.checked.has_value()
                      : request.ceiling || request.probe || (reply.record && reply.record->spec == request.spec);
    if (!is_answer) fail(Status::crashed, "the worker answered something other than the case");
    return reply;
  }
  if (deadline.restarts) fail(Status::timeout, fmt::format("no progress for {:.3g} s", allowed_s()));
  // A worker that was getting on has only run out of time, and its candidate is not to blame.
  if (clock.tick() - heard_s < std::max(deadline.seconds / 2, 1.0)) trial_.reset();
  fail(Status::timeout, fmt::format("no result within {:.3g} s; --timeout sets the deadline", deadline.seconds));
}

template <typename Message>
Message WorkerProcess::parse(const std::string& line) {
  try {
    return from_json<Message>(line);
  } catch (const JsonError&) {
    fail(Status::crashed, fmt::format("the worker wrote something that is no reply: {:?}", line.substr(0, 80)));
  }
}

std::optional<std::string> WorkerProcess::read_line(AwakeClock& clock, double until_s) {
  while (unread_.find('\n') == std::string::npos && std::ssize(unread_) < kMiB) {
    if (interrupting_signal() != 0) throw Interrupted();
    const double left_ms = std::clamp<double>((until_s - clock.tick()) * 1e3, 0, kPollInterval.count());
    const int interests = reproc::event::out | (stderr_open_ ? reproc::event::err : 0);
    const int events = process_.poll(interests, reproc::milliseconds(static_cast<int>(std::ceil(left_ms)))).first;
    if ((events & reproc::event::err) != 0) stderr_open_ = read_some(reproc::stream::err, stderr_tail_);
    if ((events & reproc::event::out) != 0) {
      if (!read_some(reproc::stream::out, unread_)) fail_as_dead();
    } else if (left_ms == 0) {
      return std::nullopt;
    }
  }
  const std::size_t length = std::min(unread_.find('\n'), unread_.size());
  std::string line = unread_.substr(0, length);
  unread_.erase(0, length + 1);
  return line;
}

bool WorkerProcess::read_some(reproc::stream stream, std::string& into) {
  std::array<std::uint8_t, 16384> buffer{};
  const auto [count, error] = process_.read(stream, buffer.data(), buffer.size());
  if (!error) into.append(buffer.begin(), buffer.begin() + count);
  if (stderr_tail_.size() > kStderrTailBytes) stderr_tail_.erase(0, stderr_tail_.size() - kStderrTailBytes);
  return !error;
}

void WorkerProcess::fail_as_dead() {
  const std::optional<int> code = wait_for_exit();
  if (interrupting_signal() != 0) throw Interrupted();  // a job scheduler signals every process at once
  while (code && stderr_open_ && process_.poll(reproc::event::err, reproc::milliseconds(0)).first != 0) {
    stderr_open_ = read_some(reproc::stream::err, stderr_tail_);
  }
  if (!code) fail(Status::crashed, "the worker stopped answering");
  if (*code <= kSignalOffset) fail(Status::crashed, fmt::format("the worker exited with code {}", *code));
  const int signal = *code - kSignalOffset;
  fail(Status::crashed, fmt::format("the worker was ended by signal {} ({})", signal, strsignal(signal)));
}

void WorkerProcess::fail(Status status, const std::string& what) {
  constexpr std::size_t kLines = 3;
  const std::string_view tail = trim(stderr_tail_);
  const std::vector<std::string_view> lines = split(tail, '\n');
  const auto last_lines = std::span(lines).last(std::min(kLines, lines.size()));
  throw WorkerFailure(status, tail.empty() ? what : fmt::format("{}: {}", what, fmt::join(last_lines, " | ")), trial_);
}

}  // namespace ffnbench

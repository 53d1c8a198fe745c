#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <indicators/progress_bar.hpp>
#include <iostream>

#include "cli/text_table.h"
#include "ffn/cost.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

constexpr const char* kClearLine = "\r\033[K";
constexpr std::size_t kBarWidth = 20;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// Roughly the seconds that a case takes on a small CPU. Only the proportions matter: they keep a sweep that ends
// in its largest shapes from promising too much.
double effort(const Case& spec) {
  return 0.6 + static_cast<double>(weight_bytes(spec)) / 1e9 + static_cast<double>(flop_count(spec)) / 5e10;
}

}  // namespace

Progress::Progress(const std::vector<DeviceSchedule>& schedule, int rounds) : rounds_(rounds) {
  for (const DeviceSchedule& entry : schedule) {
    total_ += entry.jobs.size() * rounds;
    for (const Job& job : entry.jobs) total_effort_ += effort(job.spec) * rounds;
  }
  if (!can_redraw()) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{kBarWidth}, option::MaxProgress{total_},
                                                   option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_) std::cerr << kClearLine;
}

std::string Progress::time_left() const {
  if (done_ == 0 || done_ == total_) return "";
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double left_s = elapsed.count() * (total_effort_ / done_effort_ - 1);
  return fmt::format("  about {} left", format_duration(std::ceil(left_s)));
}

void Progress::case_started(const DeviceInfo& device, const Case& spec) {
  if (!bar_) return;
  const std::string text =
      fmt::format("{}/{}{}  {} {}", done_, total_, time_left(), marked(device.id, device.software), case_id(spec));
  const std::size_t room = std::max(terminal_width(STDERR_FILENO).value_or(80), kBarWidth + 5) - kBarWidth -
                           5;  // a wrapped line would scroll
  std::cerr << kClearLine;
  bar_->set_option(indicators::option::PostfixText{text.substr(0, room)});
  bar_->set_progress(done_);
}

void Progress::case_finished(const Record& record, int round) {
  const int rounds_skipped = record.status == Status::ok ? 0 : rounds_ - 1 - round;
  done_ += 1 + rounds_skipped;
  done_effort_ += effort(record.spec);
  total_effort_ -= effort(record.spec) * rounds_skipped;
  if (bar_ && !is_failure(record.status)) return;
  const std::string outcome = record.latency_us ? format_latency(*record.latency_us) : printable(outcome_of(record));
  std::cerr << fmt::format("{}[{}/{}] {} {}  {}{}\n", bar_ ? kClearLine : "", done_, total_,
                           marked(record.device, record.software), record.id, outcome, bar_ ? "" : time_left());
}

}  // namespace ffnbench::cli

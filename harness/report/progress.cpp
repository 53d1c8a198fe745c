#include "report/progress.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <utility>

#include "report/text_table.h"
#include "scenario/sharding.h"
#include "support/terminal.h"
#include "support/text.h"

namespace ffnbench {
namespace {

constexpr const char* kClearLine = "\r\033[K";
constexpr std::size_t kBarWidth = 20;

}  // namespace

ProgressDisplay::ProgressDisplay(const std::vector<DeviceSchedule>& schedule, const RunOptions& options)
    : rounds_(options.rounds), time_s_(options.time_s) {
  for (const auto& [device, jobs] : schedule) {
    Work& left = left_[device.id];
    for (const Job& job : jobs) {
      left.rounds += rounds_ - job.first_round;
      left.effort += effort_of(job.spec) * (rounds_ - job.first_round);
    }
    total_ += left.rounds;
  }
  if (!can_redraw(StandardStream::err)) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{kBarWidth}, option::MaxProgress{total_},
                                                   option::Stream{std::cerr});
}

ProgressDisplay::~ProgressDisplay() {
  if (bar_) std::cerr << kClearLine;
}

double ProgressDisplay::effort_of(const Case& spec) const { return static_cast<double>(effort_us(spec, time_s_)); }

std::string ProgressDisplay::time_left() const {
  if (done_.rounds == 0 || done_.rounds == total_) return "";
  double effort_left = 0;
  for (const auto& [device, left] : left_) effort_left += left.effort;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double left_s = elapsed.count() * effort_left / done_.effort;
  return fmt::format("  about {} left", format_duration(std::ceil(left_s)));
}

void ProgressDisplay::case_started(const DeviceInfo& device, const Case& spec) {
  if (!bar_) return;
  const std::string text = fmt::format("{}/{}{}  {} {}", done_.rounds, total_, time_left(),
                                       marked(device.id, device.software), case_id(spec));
  // A line that wrapped could not be erased.
  const std::size_t room = std::max(terminal_width(StandardStream::err).value_or(80), kBarWidth + 5) - kBarWidth - 5;
  std::cerr << kClearLine;
  bar_->set_option(indicators::option::PostfixText{text.substr(0, room)});
  bar_->set_progress(done_.rounds);
}

void ProgressDisplay::case_finished(const Record& record, int round) {
  const int rounds_settled = record.status == Status::ok ? 1 : rounds_ - round;
  Work& left = left_[record.device];
  left.rounds -= rounds_settled;
  left.effort -= effort_of(record.spec) * rounds_settled;
  done_.rounds += rounds_settled;
  done_.effort += effort_of(record.spec);
  if (bar_ && !is_failure(record.status)) return;
  const std::string outcome = record.latency_us ? format_latency(*record.latency_us) : printable(outcome_of(record));
  std::cerr << fmt::format("{}[{}/{}] {} {}  {}{}\n", bar_ ? kClearLine : "", done_.rounds, total_,
                           marked(record.device, record.software), record.id, outcome, bar_ ? "" : time_left());
}

void ProgressDisplay::device_given_up(const DeviceInfo& device, const std::string& fault) {
  done_.rounds += std::exchange(left_[device.id], {}).rounds;
  std::cerr << fmt::format("{}ffnbench: giving up {}, where tiny cases fail too: {}\n", bar_ ? kClearLine : "",
                           device.id, printable(fault));
}

}  // namespace ffnbench

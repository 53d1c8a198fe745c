#include "worker/announcements.h"

#include <chrono>

#include "backend/progress.h"

namespace ffnbench {
namespace {

struct {
  std::function<void(const Progress&)> send = [](const Progress&) {};
  Progress progress;
  std::chrono::steady_clock::time_point last_sent;

  void send_now() {
    send(progress);
    last_sent = std::chrono::steady_clock::now();
  }
} channel;

}  // namespace

void send_progress_to(std::function<void(const Progress&)> send) {
  channel.send = std::move(send);
  channel.progress = {};
  on_progress([] {
    // Each line wakes the runner, which may take a core from the passes that follow.
    if (std::chrono::steady_clock::now() - channel.last_sent > std::chrono::milliseconds(250)) channel.send_now();
  });
}

void announce(Trial trial) {
  channel.progress.trial = std::move(trial);
  channel.send_now();
}

}  // namespace ffnbench

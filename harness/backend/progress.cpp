#include "backend/progress.h"

#include <mutex>

namespace ffnbench {
namespace {

std::mutex reporting;
std::function<void()> current_listener;

}  // namespace

void report_progress() {
  const std::scoped_lock lock(reporting);
  if (current_listener) current_listener();
}

void on_progress(std::function<void()> listener) { current_listener = std::move(listener); }

}  // namespace ffnbench

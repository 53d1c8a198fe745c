#pragma once

#include <exception>

namespace ffnbench {

inline constexpr int kSignalOffset = 128;  // added to a signal to make an exit code, by shells and by reproc

// Unwinds a run that was asked to stop, so that what it has measured is saved.
struct Interrupted : std::exception {};

// From here on SIGINT, SIGTERM and SIGHUP are noted instead of ending the process. A closed pipe or a limit on
// file size makes a write fail, and no more.
void catch_interruptions();

// The signal that was caught, or 0.
int interrupting_signal();

}  // namespace ffnbench

#pragma once

#include <functional>

#include "protocol/messages.h"

// What a worker tells the runner while it works, so that a crash or a hang can be traced to a candidate.
namespace ffnbench {

// Call at the start of each request. It forgets the last trial.
void send_progress_to(std::function<void(const Progress&)> send);

// Tells the runner what runs from now until the next call.
void announce(Trial trial);

}  // namespace ffnbench

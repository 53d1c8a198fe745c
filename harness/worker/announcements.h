#pragma once

#include <functional>

#include "results/messages.h"

// What a worker tells the runner while it works, so that a crash or a hang can be laid at a candidate's door.
namespace ffnbench {

// Starts on a request, with no trial in hand.
void send_progress_to(std::function<void(const Progress&)> send);

// Holds until the next.
void announce(Trial trial);

}  // namespace ffnbench

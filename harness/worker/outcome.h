#pragma once

#include <functional>
#include <optional>
#include <string>

#include "results/record.h"

namespace ffnbench {

struct Outcome {
  Status status = Status::ok;
  std::optional<std::string> message{};
  std::optional<double> error{};  // of a wrong output
};

// Runs `work`, and turns what it throws into a status, if a worker can carry on after that.
Outcome outcome_of(const std::function<void()>& work);

}  // namespace ffnbench

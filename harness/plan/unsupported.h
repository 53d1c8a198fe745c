#pragma once

#include <stdexcept>

namespace ffnbench {

// A case or a candidate that a device cannot run. That is a fact about the device, not a failure.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ffnbench

#pragma once

#include <stdexcept>

namespace ffnbench {

// Something the user can put right: a flag, a file, a path. The message names the place and the fix, and the
// program exits with code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ffnbench

#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>

#include "operands/matrix.h"

namespace ffnbench {

struct Verdict {
  std::optional<double> error{};  // the largest ‖y − ref‖/‖ref‖ of a token; empty if the output holds non-numbers
  std::string fault{};            // empty if the output is right
  bool scaled = false;            // some ‖ref‖ was too small to divide by, so `error` is against the terms summed
};

// Empty if every element is a finite number, and so not the poison.
inline std::string unwritten_fault(std::string_view name, const MatrixView& values) {
  const std::optional<std::int64_t> at = values.first_unwritten();
  return at ? fmt::format("{}[{}, {}] was not written or is not finite", name, *at / values.columns(),
                          *at % values.columns())
            : "";
}

}  // namespace ffnbench

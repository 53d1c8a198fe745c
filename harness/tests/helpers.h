#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "spec/block_type.h"
#include "support/input_error.h"

namespace ffnbench {

inline BlockType block_named(std::string_view name) {
  const auto block = find_block_type(name);
  if (!block) throw std::invalid_argument(std::string(name));
  return *block;
}

inline testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

// The message of the error that `action` throws.
template <typename Error = InputError>
std::string refusal(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

}  // namespace ffnbench

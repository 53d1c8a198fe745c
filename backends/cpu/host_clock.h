#pragma once

#include <chrono>
#include <cstdint>

#include "backend/backend.h"

namespace ffnbench::cpu {

// Calls pass(p) for each pass in turn. On a CPU the device's clock is the caller's.
Timing time_passes(std::int64_t first, std::int64_t count, const auto& pass) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t p = first; p < first + count; ++p) pass(p);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {elapsed.count(), elapsed.count()};
}

}  // namespace ffnbench::cpu

#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "backend/backend.h"

namespace ffnbench {

class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// How much data must pass between two uses of a byte for it to have left the caches.
std::int64_t cold_bytes(std::optional<std::int64_t> cache_bytes);

// The part of the free memory that a case may take, so that the machine stays usable and the OOM killer has no cause to
// act.
std::int64_t usable_bytes(std::int64_t free_bytes);

struct MemoryPlan {
  std::int64_t weight_copies = 1;
  std::optional<Warning> warning{};  // why the weights of a cold case may not be cold
};

// Throws OutOfMemory, before anything is allocated, if not even one copy fits.
MemoryPlan plan_memory(const Case& spec, const Offer& offer, std::int64_t host_free_bytes);

}  // namespace ffnbench

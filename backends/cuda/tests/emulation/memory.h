#pragma once

#include <cstddef>

namespace ffnbench::emulation {

// Whether all of these bytes lie in one allocation on the current card.
bool is_on_device(const void* start, std::size_t bytes);

// Whether nothing has written just before or after an allocation. AddressSanitizer also sees reads, and further.
bool margins_are_intact();

}  // namespace ffnbench::emulation

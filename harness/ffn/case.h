#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ffn/block_type.h"
#include "ffn/precision.h"

namespace ffnbench {

enum class Pass { forward };
enum class Kernel { best, library, unfused };
enum class Cache { cold, warm };

// One point of a sweep. It names no device: the same case runs on all of them.
struct Case {
  std::int64_t d = 1;
  std::int64_t hidden = 1;
  std::int64_t batch = 1;
  BlockType block{};
  bool bias = false;
  Precision precision = Precision::f32;
  Pass pass = Pass::forward;
  Kernel kernel = Kernel::best;
  Cache cache = Cache::cold;
  std::optional<int> threads{};  // empty for a CPU's default, and on devices that have no threads to choose

  auto operator<=>(const Case&) const = default;
};

// "swiglu/1024x2752/b64/f32/nobias/forward/best/cold", with "/t8" added for a chosen thread count.
std::string case_id(const Case& spec);

}  // namespace ffnbench

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/formats.h"
#include "spec/block_type.h"

namespace ffnbench {

enum class Pass { forward, train };
enum class Kernel { best, library, unfused };
enum class Cache { cold, warm };
enum class Part { dense, expert, shared };

// Where in a real model a block stands. It changes nothing about how the block runs.
struct Origin {
  std::optional<std::string> model{};
  Part part = Part::dense;
  std::optional<std::int64_t> experts{};  // of a mixture-of-experts model, in each routed layer
  std::optional<std::int64_t> experts_per_token{};

  auto operator<=>(const Origin&) const = default;
};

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
  Origin origin{};
  // Of the down projection, if it differs from `precision`; both are then block formats. No command sets it.
  std::optional<Format> down_format{};

  auto operator<=>(const Case&) const = default;
};

enum class Projection { gate, up, down };

constexpr Format format_of(const Case& spec, Projection projection) {
  return projection == Projection::down ? spec.down_format.value_or(spec.precision) : spec.precision;
}

// "swiglu/1024x2752/b64/f32/nobias/forward/best/cold", with "/t8" added for a chosen thread count, and
// "mixtral-8x7b/expert/" in front for a model's block.
std::string case_id(const Case& spec);

}  // namespace ffnbench

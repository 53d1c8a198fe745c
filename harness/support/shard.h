#pragma once

#include <string>

namespace ffnbench {

inline constexpr int kMaxShards = 100'000;

// One of the parts into which --shard splits a sweep.
struct Shard {
  int index = 1;  // from 1
  int count = 1;
  std::string sweep{};  // a digest of the whole sweep, by which its parts find each other

  bool operator==(const Shard&) const = default;
};

}  // namespace ffnbench

#pragma once

#include <map>
#include <optional>

#include "results/record.h"

namespace ffnbench {

// The hardware's limits, as in a roofline model: the best rates measured on one device with one thread count.
struct Ceilings {
  std::optional<int> threads{};
  std::optional<double> read_gb_per_s{};
  std::map<Precision, double> peak_tflops{};

  // In bytes or FLOPs a second.
  std::optional<double> rate(Limit limit, Precision precision) const;
  void raise(Limit limit, Precision precision, double per_second);
  void raise_to(const Ceilings& other);

  bool operator==(const Ceilings&) const = default;
};

// The least time that one limit allows a case, if that limit has been measured.
std::optional<double> least_time_us(const Case& spec, const Ceilings& ceilings, Limit limit);

// Sets floor_us, the least time that both limits allow, and with it efficiency and bound, for a cold case that has a
// time, in place of any earlier ones.
void set_floor(Record& record, const Ceilings& ceilings);

}  // namespace ffnbench

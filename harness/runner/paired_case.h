#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analysis/gate/case_comparison.h"
#include "runner/device_runner.h"

namespace ffnbench {

template <typename Value>
using BaseAndNew = std::array<Value, 2>;

// The rounds of one case on two builds. Each measurement has a worker to itself, so that the halves of a pair are as
// close in time as they can be with one worker alive. Whatever measures throws Interrupted.
class PairedCase {
 public:
  // A runner is null where a build lacks the device.
  PairedCase(Case spec, BaseAndNew<DeviceRunner*> runners) : spec_(std::move(spec)), runners_(runners) {}

  void add_round() { add_round_to(lead_); }

  // Noise can make tuning choose badly, and the choice then slows every round alike. So a case that comes out slower
  // on another candidate than BASE's gets `rounds` more with NEW on BASE's, and the series with the better verdict
  // counts.
  void rule_out_bad_tuning(int rounds, const Criteria& criteria);

  bool is_running() const { return lead_.is_running(); }
  CaseComparison judge(const Criteria& criteria) const { return lead_.judge(criteria); }  // after the first round
  BaseAndNew<std::optional<Record>> records() const { return lead_.records(); }

 private:
  struct Series {
    BaseAndNew<Picks> picks{};
    BaseAndNew<std::vector<Record>> rounds{};

    bool is_running() const;  // both sides have been measured, and are `ok`
    CaseComparison judge(const Criteria& criteria) const;
    BaseAndNew<std::optional<Record>> records() const;
  };

  void add_round_to(Series& series);

  Case spec_;
  BaseAndNew<DeviceRunner*> runners_;
  Series lead_;
  std::optional<Series> other_;
};

}  // namespace ffnbench

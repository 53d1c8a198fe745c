#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages.h"
#include "results/result_file.h"

// What `ffnbench check` finds. It is meant for a bug report, so it names no host.
namespace ffnbench {

struct CheckRow {
  std::string subject;  // a case's id, or "memory probes" or "compute probes"
  Precision precision;
  std::optional<Pass> pass;  // empty for probes
  Checked checked;

  // A case that fails before any candidate runs counts as one.
  std::size_t failures() const {
    return checked.failed.empty() && is_failure(checked.status) ? 1 : checked.failed.size();
  }
};

// How many candidates and probes passed or failed in some rows, and how many rows had too little memory to tell.
struct CheckTally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t no_memory = 0;

  void add(const CheckRow& row) {
    passed += row.checked.passed.size();
    failed += row.failures();
    no_memory += row.checked.status == Status::out_of_memory && row.failures() == 0 ? 1 : 0;
  }
};

struct DeviceCheck {
  DeviceInfo info;
  std::vector<CheckRow> rows{};
  std::optional<std::string> given_up{};  // why
  double seconds = 0;
};

struct CheckReport {
  RunInfo run;
  std::vector<DeviceCheck> devices{};
  std::map<std::string, std::string> unavailable{};
  std::size_t passed = 0;
  std::size_t failed = 0;
};

}  // namespace ffnbench

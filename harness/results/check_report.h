#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/fields.h"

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

void for_each_field(const CheckRow& row, auto&& field) {
  field("subject", row.subject);
  field("precision", row.precision);
  field("pass", row.pass);
  for_each_field(row.checked, field);
}

void for_each_field(const DeviceCheck& device, auto&& field) {
  for_each_field(device.info, field);
  field("seconds", device.seconds);
  field("given_up", device.given_up);
  field("checks", device.rows);
}

void for_each_field(const CheckReport& report, auto&& field) {
  field("version", report.run.version);
  field("commit", report.run.commit);
  field("os", report.run.os);
  field("compiler", report.run.compiler);
  field("complete", report.run.complete);
  field("passed", report.passed);
  field("failed", report.failed);
  field("unavailable", report.unavailable);
  field("devices", report.devices);
}

}  // namespace ffnbench

#pragma once

#include <string>

#include "analysis/gate/comparison.h"
#include "protocol/fields.h"
#include "report/exports.h"
#include "runner/check_report.h"

// The field names of the JSON that is only ever written: a comparison, the exports, and the report of `check`.
namespace ffnbench {

template <>
inline constexpr bool kIsJsonRow<CaseComparison> = true;
template <>
inline constexpr bool kIsJsonRow<GbenchRow> = true;
template <>
inline constexpr bool kIsJsonRow<ActionRow> = true;

void for_each_field(const CaseComparison& row, auto&& field) {
  field("case", row.id);
  for_each_field(row.spec, field);
  field("device", row.device);
  field("backend", row.backend);
  field("software", row.software);

  field("verdict", row.verdict);
  field("regression", is_regression(row.verdict));
  field("reason", row.reason);
  field("ratio", row.ratio);
  field("ratio_low", row.ratio_low);
  field("ratio_high", row.ratio_high);
  field("probe_ratio", row.probe_ratio);

  const auto both = [&](const std::string& name, auto CaseSide::* member) {
    field(("base_" + name).c_str(), row.base.*member);
    field(("new_" + name).c_str(), row.next.*member);
  };
  both("status", &CaseSide::status);
  both("latency_us", &CaseSide::latency_us);
  both("rounds", &CaseSide::rounds);
  both("memory_bytes", &CaseSide::memory_bytes);
  both("implementation", &CaseSide::implementation);
}

void for_each_field(const Difference& difference, auto&& field) {
  field("what", difference.what);
  field("base", difference.base);
  field("new", difference.next);
}

void for_each_field(const ComparedDevice& device, auto&& field) {
  for_each_field(device.info, field);
  field("base_file", device.base_file);
  field("new_file", device.new_file);
  field("differences", device.differences);
}

void for_each_field(const Comparison& comparison, auto&& field) {
  field("verdict", comparison.verdict);
  field("threshold", comparison.criteria.threshold);
  field("confidence", comparison.criteria.confidence());
  field("paired", comparison.criteria.paired);
  field("warnings", comparison.warnings);
  field("devices", comparison.devices);
  field("cases", comparison.cases);
  field("geometric_mean", comparison.geometric_mean);
}

void for_each_field(const GbenchContext& context, auto&& field) {
  field("date", context.date);
  field("host_name", context.host_name);
  field("executable", std::string("ffnbench"));
  field("json_schema_version", 1);
}

void for_each_field(const GbenchRow& row, auto&& field) {
  field("name", row.name);
  field("family_index", row.family_index);
  field("per_family_instance_index", 0);
  field("run_name", row.name);
  field("run_type", std::string("iteration"));
  field("repetitions", row.repetitions);
  field("repetition_index", row.repetition_index);
  field("threads", row.threads);
  if (row.error_message) {
    field("error_occurred", true);
    field("error_message", row.error_message);
  }
  field("iterations", 1);
  field("real_time", row.time_us);
  field("cpu_time", row.time_us);  // compare.py needs both
  field("time_unit", std::string("us"));
}

void for_each_field(const GbenchFile& file, auto&& field) {
  field("context", file.context);
  field("benchmarks", file.benchmarks);
}

void for_each_field(const ActionRow& row, auto&& field) {
  field("name", row.name);
  field("unit", std::string("us"));
  field("value", row.value_us);
  field("range", row.range);
  field("extra", row.extra);
}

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

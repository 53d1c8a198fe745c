#pragma once

#include <string>
#include <string_view>

namespace ffnbench {

// warning.cpp has the wording of each, which shows what its subject and detail are.
enum class WarningKind {
  busy,
  gpu_throttled,
  throttled,
  samples_drifted,
  samples_spread,
  rounds_spread,
  not_cold,
  wrong_candidate,
  lost_candidate,  // it failed to compile or launch, faulted or hung
  kernels_changed,
  earlier_failure,
  dump_failed,
  memory_probe_left_out,
  compute_probe_left_out,
  no_ceiling,
  busy_ceiling,
  above_ceiling,
  other,  // the subject is the whole text
};

// A reason to doubt a measurement. Two with the same kind and subject say the same, perhaps with other figures.
struct Warning {
  WarningKind kind = WarningKind::other;
  std::string subject{};  // such as a candidate's name
  std::string text{};     // for people, and all that files and workers' replies hold

  bool operator==(const Warning&) const = default;
};

Warning make_warning(WarningKind kind, std::string_view subject = {}, std::string_view detail = {});

// The warning that has this stored text. Nothing else looks into the wording.
Warning read_warning(std::string_view text);

inline bool is_about_candidate(const Warning& warning) {
  return warning.kind == WarningKind::wrong_candidate || warning.kind == WarningKind::lost_candidate;
}

inline std::string_view format_as(const Warning& warning) { return warning.text; }

}  // namespace ffnbench

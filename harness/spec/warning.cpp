#include "spec/warning.h"

#include <fmt/format.h>

#include <magic_enum/magic_enum.hpp>

namespace ffnbench {
namespace {

// Result files and other versions' workers hold these words, so a change would lose the kind of their warnings.
constexpr std::string_view wording_of(WarningKind kind) {
  using enum WarningKind;
  switch (kind) {
    case busy: return "busy: other processes took a share of the device";
    case gpu_throttled: return "throttled: {subject} held the GPU at {detail}";
    case throttled: return "throttled: {subject}";
    case samples_drifted: return "unsteady: the time moved by {detail} while it was sampled";
    case samples_spread: return "unsteady: the samples spread by {detail}";
    case rounds_spread: return "unsteady: the rounds spread by {detail}";
    case not_cold: return "not fully cold: {subject}, so their copies total {detail}";
    case wrong_candidate: return "dropped a wrong candidate ({subject}): {detail}";
    case lost_candidate: return "lost a candidate ({subject}): {detail}";
    case kernels_changed: return "the kernels changed in round {detail}, and only rounds from there count";
    case earlier_failure: return "an earlier attempt failed: {subject}";
    case dump_failed: return "the dump failed: {detail}";
    case memory_probe_left_out: return "the memory ceiling leaves out {subject}: {detail}";
    case compute_probe_left_out: return "the compute ceiling leaves out {subject}: {detail}";
    case no_ceiling: return "no {subject} ceiling: {detail}";
    case busy_ceiling: return "busy: the {subject} ceiling was measured beside other processes";
    case above_ceiling: return "faster than the measured ceiling, which is therefore too low for this case";
    case other: break;
  }
  return "{subject}";
}

std::string_view up_to_placeholder(std::string_view wording) { return wording.substr(0, wording.find('{')); }

}  // namespace

Warning make_warning(WarningKind kind, std::string_view subject, std::string_view detail) {
  return {kind, std::string(subject),
          fmt::format(fmt::runtime(wording_of(kind)), fmt::arg("subject", subject), fmt::arg("detail", detail))};
}

// The first kind whose wording fits counts, and that of `other` fits any text.
Warning read_warning(std::string_view text) {
  constexpr std::string_view kSubject = "{subject}";
  for (const WarningKind kind : magic_enum::enum_values<WarningKind>()) {
    const std::string_view before = up_to_placeholder(wording_of(kind));
    if (!text.starts_with(before)) continue;
    const std::string_view wording = wording_of(kind).substr(before.size());
    if (!wording.starts_with(kSubject)) return {kind, "", std::string(text)};
    const std::string_view after = up_to_placeholder(wording.substr(kSubject.size()));
    const std::string_view rest = text.substr(before.size());
    const std::size_t length = after.empty() ? rest.size() : rest.find(after);
    if (length != std::string_view::npos) return {kind, std::string(rest.substr(0, length)), std::string(text)};
  }
  return make_warning(WarningKind::other, text);
}

}  // namespace ffnbench

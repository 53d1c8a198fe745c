#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <iostream>

#include "cli/commands.h"
#include "cli/comparison_report.h"
#include "cli/paired.h"
#include "cli/reading.h"
#include "runner/interruption.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

// A bare 0.5 could mean half or half a percent, so the sign is required.
double parse_threshold(const Setting* setting) {
  if (setting == nullptr) return Standard().threshold;
  const std::string_view text = trim(setting->text);
  double percent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), percent);
  if (error != std::errc() || trim({end, text.end()}) != "%" || !std::isfinite(percent) || percent < 0) {
    setting->refuse(fmt::format("\"{}\" is not a percentage; write it as in 5% or 2.5%", setting->text));
  }
  return percent / 100;
}

Comparison compare_files(const Invocation& invocation, double threshold) {
  const auto refuse_flag = [&](std::string_view name) {
    if (const Setting* flag = invocation.flags.find(name)) flag->refuse("is for measuring, and needs --paired");
  };
  refuse_flag("time-limit");
  for (const Key& key : kKeys) {
    if (key.scope == Scope::run) refuse_flag(key.name);
  }
  if (invocation.results.size() != 2) {
    throw InputError("compare takes BASE and NEW, each one result file or one folder of them");
  }
  const std::vector<LoadedResults> base = load_filtered({invocation.results[0]}, invocation.flags);
  return compare_results(base, load_filtered({invocation.results[1]}, invocation.flags), threshold);
}

int exit_code(GateVerdict verdict) {
  constexpr int kRegression = 1;
  constexpr int kTooNoisy = 3;
  return verdict == GateVerdict::regression ? kRegression : verdict == GateVerdict::too_noisy ? kTooNoisy : 0;
}

}  // namespace

int compare(const Invocation& invocation) {
  const double threshold = parse_threshold(invocation.flags.find("threshold"));
  const Setting* named = invocation.flags.find("format");
  const ReportFormat format = named != nullptr ? parse_format<ReportFormat>(*named) : ReportFormat::text;
  try {
    bool saved = true;
    const Comparison comparison =
        invocation.paired ? compare_builds(invocation, threshold, saved) : compare_files(invocation, threshold);
    print_comparison(std::cout, comparison, format);
    return saved ? exit_code(comparison.verdict) : 1;
  } catch (const Interrupted&) {
    std::cerr << "ffnbench: interrupted, so there is no verdict\n";
    return kSignalOffset + interrupting_signal();
  }
}

}  // namespace ffnbench::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/gate/case_comparison.h"
#include "results/differences.h"
#include "results/result_file.h"

// The regression gate, as data. docs/regressions.md describes each field.
namespace ffnbench {

enum class GateVerdict { pass, regression, too_noisy };

struct ComparedDevice {
  DeviceInfo info;  // as in NEW, unless it has vanished
  std::optional<std::string> base_file;
  std::optional<std::string> new_file;
  std::vector<Difference> differences;
};

struct Comparison {
  GateVerdict verdict = GateVerdict::pass;
  Criteria criteria;
  std::optional<double> geometric_mean;  // of the ratios
  std::vector<std::string> warnings;
  std::vector<ComparedDevice> devices;
  std::vector<CaseComparison> cases;  // worst first
};

// `threshold` is a share: 0.05 for 5%. Throws InputError if the two cannot be compared.
Comparison compare_results(const std::vector<LoadedResults>& base, const std::vector<LoadedResults>& next,
                           double threshold);

}  // namespace ffnbench

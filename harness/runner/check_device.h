#pragma once

#include <functional>
#include <vector>

#include "runner/check_report.h"

namespace ffnbench {

// Verifies the candidates and probes of `device.info` in these precisions, and adds a row for each case as it goes, so
// that they are there even if this throws Interrupted. Tells `started` of each precision.
void check_device(DeviceCheck& device, const std::vector<Precision>& precisions,
                  const std::function<void(Precision)>& started);

}  // namespace ffnbench

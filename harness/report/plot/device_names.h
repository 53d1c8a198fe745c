#pragma once

#include <vector>

#include "analysis/plot/points.h"
#include "scenario/settings.h"

namespace ffnbench {

// Names each device by its own name, and whatever else sets it apart from the others.
void name_devices(std::vector<PlotDevice>& devices, Ignored ignored);

// The one named device that `baseline` means. Throws InputError.
std::size_t find_device(const PlotRows& rows, const Setting& baseline);

}  // namespace ffnbench

#pragma once

#include <vector>

#include "analysis/plot/rows.h"

// Speed-ups between points. Only those that are `current` count.
namespace ffnbench {

// The first device that shares a measured case with another; hardware, if any does.
std::size_t default_baseline(const PlotRows& rows);

std::vector<PlotRatio> list_ratios(const PlotRows& rows);

}  // namespace ffnbench

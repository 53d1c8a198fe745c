#pragma once

#include <vector>

#include "results/plot_rows.h"

// Both take the current points alone.
namespace ffnbench::cli {

// The first device that shares a measured case with another; hardware, if any does.
std::size_t default_baseline(const PlotRows& rows);

std::vector<PlotRatio> list_ratios(const PlotRows& rows);

}  // namespace ffnbench::cli

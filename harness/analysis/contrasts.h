#pragma once

#include <vector>

#include "results/record.h"

namespace ffnbench {

// Measured records that differ in the design of the block alone. The first is the base of the ratios.
using Contrast = std::vector<const Record*>;

struct Contrasts {
  std::vector<Contrast> equal_budget;   // plain blocks, then gated ones with about two thirds of their width
  std::vector<Contrast> equal_width;    // plain blocks, then gated ones
  std::vector<Contrast> across_widths;  // one block, from its narrowest width up
};

// `records` are of one device. They alone decide, so saved results give the tables that their run did.
Contrasts find_contrasts(const std::vector<const Record*>& records);

double weight_ratio(const Record& record, const Record& base);

// Whether `ratio`, between times of the two records, is too near 1 to tell them apart.
bool is_tie(double ratio, const Record& one, const Record& other);

}  // namespace ffnbench

#pragma once

#include <string>
#include <vector>

#include "spec/case.h"

namespace ffnbench {

struct Model {
  std::string name;  // the same on every machine, since case ids hold it

  // Each different block that the model runs, as a case that has only its widths, block, bias and origin set.
  std::vector<Case> blocks;
};

// "--d 4096 --hidden 14336 --block swiglu --bias no"
std::string flags_for(const Case& block);

}  // namespace ffnbench

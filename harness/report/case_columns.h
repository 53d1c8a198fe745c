#pragma once

#include <string>
#include <vector>

#include "report/text_table.h"
#include "spec/case.h"

namespace ffnbench {

struct CaseColumns {
  std::vector<Column> varying;
  // A line for the axes on which all cases agree, "Every case: d 1024, precision f32, …", and a caution about experts.
  std::string common;
};

CaseColumns case_columns(const std::vector<Case>& cases);

}  // namespace ffnbench

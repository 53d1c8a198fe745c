#pragma once

#include <span>
#include <string>

#include "results/record.h"

namespace ffnbench {

// A header row, then the fields of the JSON, less the samples. Text is quoted as in RFC 4180.
std::string to_csv(std::span<const Record> records);

}  // namespace ffnbench

#pragma once

#include <span>
#include <string>

#include "results/device_run.h"

namespace ffnbench {

// A header row, then the fields of the JSON, less the samples. Text is quoted as in RFC 4180.
std::string to_csv(std::span<const Record> records);

// The same for several runs, with `start_time`, `commit` and `hardware_id` added to tell them apart.
std::string to_csv(std::span<const DeviceRun> runs);

}  // namespace ffnbench

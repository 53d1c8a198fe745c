#pragma once

#include <iosfwd>
#include <map>
#include <string>

#include "spec/device_info.h"

// What `devices` and `check` both say.
namespace ffnbench {

std::string versions_of(const DeviceInfo& device);  // "driver 580.65, CUDA 12.9, cuBLASLt 12.9.1"
void print_unavailable(std::ostream& out, const std::map<std::string, std::string>& reasons);

}  // namespace ffnbench

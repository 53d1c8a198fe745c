#include "report/device_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "report/text_table.h"

namespace ffnbench {

std::string versions_of(const DeviceInfo& device) {
  std::vector<std::string> versions;
  if (device.driver) versions.push_back("driver " + *device.driver);
  for (const auto& [name, version] : device.libraries) versions.push_back(fmt::format("{} {}", name, version));
  return fmt::to_string(fmt::join(versions, ", "));
}

void print_unavailable(std::ostream& out, const std::map<std::string, std::string>& reasons) {
  for (const auto& [name, reason] : reasons) out << fmt::format("{} is unavailable: {}\n", name, printable(reason));
}

}  // namespace ffnbench

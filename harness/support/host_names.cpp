#include "support/host_names.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

namespace ffnbench {
namespace {

utsname kernel_names() {
  utsname names{};
  uname(&names);
  return names;
}

std::string distribution_name() {
  constexpr std::string_view kKey = "PRETTY_NAME=";
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    std::erase(line, '"');
    if (line.starts_with(kKey)) return line.substr(kKey.size()) + ", ";
  }
  return "";
}

}  // namespace

std::string host_name() { return kernel_names().nodename; }

std::string operating_system_name() {
  const utsname names = kernel_names();
  return fmt::format("{}{} {} {}", distribution_name(), names.sysname, names.release, names.machine);
}

}  // namespace ffnbench

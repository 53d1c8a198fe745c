#pragma once

#include <string>

namespace ffnbench {

std::string host_name();
std::string operating_system_name();  // "Debian GNU/Linux 12 (bookworm), Linux 6.1.0 x86_64"

}  // namespace ffnbench

#pragma once

#include <string_view>

// Defined in a file that the build writes.
namespace ffnbench {

std::string_view program_version();
std::string_view program_commit();  // empty outside a git checkout; ends in "-dirty" with uncommitted changes
std::string_view program_compiler();

}  // namespace ffnbench

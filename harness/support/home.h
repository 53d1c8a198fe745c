#pragma once

#include <cstdlib>
#include <string>

namespace ffnbench {

// A leading ~, for paths that no shell has seen: in a scenario, in a list, or after `--flag=`.
inline std::string expand_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  if (home == nullptr || !(path + '/').starts_with("~/")) return path;
  return home + (path == "~" ? "/" : path.substr(1));
}

}  // namespace ffnbench

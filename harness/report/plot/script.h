#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ffnbench {

// Replaces this process with share/ffnbench/plot.py, which gets `arguments`, and `input` on its standard input.
// Throws std::runtime_error, which says what to install, if that cannot be started.
[[noreturn]] void become_plot_script(const std::vector<std::string>& arguments, std::string_view input);

}  // namespace ffnbench

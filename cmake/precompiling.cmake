# Most of a small file's time in the compiler goes into the same few headers. Further arguments are more of them.
function(precompile_common_headers target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string> <vector>
    <fmt/format.h> <fmt/ranges.h> <magic_enum/magic_enum.hpp> ${ARGN})
endfunction()

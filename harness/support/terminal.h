#pragma once

#include <cstddef>
#include <optional>

namespace ffnbench {

enum class StandardStream { in, out, err };  // in the order of their file descriptors

bool is_terminal(StandardStream stream);

// In columns. Empty if the stream is no terminal.
std::optional<std::size_t> terminal_width(StandardStream stream);

// Whether a line on the stream can be erased and drawn again.
bool can_redraw(StandardStream stream);

}  // namespace ffnbench

#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ffnbench {

inline constexpr const char* kThisProgram = "/proc/self/exe";

// Where this program lies, with links resolved.
const std::filesystem::path& program_folder();

int process_id();

// The process is killed when its parent ends, and leaves the parent's group, so that Ctrl-C reaches only the parent.
void tie_to_parent();

// A stream to what was stdout. Whatever is written to stdout from now on goes to stderr.
std::FILE* take_over_stdout();

// False, with errno set, if that fails.
bool replace_stdin(std::string_view text);

// Runs `command`, found on PATH, in place of this program. Returns, with errno set, only if that fails.
void replace_program(std::vector<std::string> command);

}  // namespace ffnbench

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace ffnbench {

// Throws InputError if the file cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::int64_t max_bytes);

// For a file of any size. A last line without its newline is left out. Throws InputError if the file cannot be read or
// has a line longer than `max_line_bytes`.
void read_lines(const std::filesystem::path& path, std::int64_t max_line_bytes,
                const std::function<void(std::string_view)>& take);

inline std::string draft_of(const std::filesystem::path& path) { return path.string() + ".tmp"; }

// Writes to `draft_of(path)` and renames, so that a crash or a full disk leaves either the old file or the new one.
// Throws std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view contents);

// False, with errno set, if not all of it could be written.
bool write_all(int descriptor, std::string_view text);

bool is_executable(const std::filesystem::path& path);

// Creates the folder if need be, and throws InputError, naming `flag`, unless files can be made in it.
void require_writable_folder(const std::filesystem::path& folder, std::string_view flag);

}  // namespace ffnbench

#include "support/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench {
namespace {

using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

std::error_code last_error() { return {errno, std::generic_category()}; }

void read_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& take) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::array<char, 65536> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    take({chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get())});
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("{}: cannot be read: {}", path.string(), last_error().message()));
  }
}

[[noreturn]] void refuse_size(const std::filesystem::path& path, std::string_view excess, std::int64_t max_bytes) {
  throw InputError(fmt::format("{}: {} than the limit of {}; is this the right file?", path.string(), excess,
                               format_bytes(static_cast<double>(max_bytes))));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::int64_t max_bytes) {
  std::error_code no_size;  // pipes have none, and meet the limit as they are read
  if (std::cmp_greater(std::filesystem::file_size(path, no_size), max_bytes) && !no_size) {
    refuse_size(path, "larger", max_bytes);
  }
  std::string contents;
  read_chunks(path, [&](std::string_view chunk) {
    contents += chunk;
    if (std::ssize(contents) > max_bytes) refuse_size(path, "larger", max_bytes);
  });
  return contents;
}

void read_lines(const std::filesystem::path& path, std::int64_t max_line_bytes,
                const std::function<void(std::string_view)>& take) {
  std::string line;
  read_chunks(path, [&](std::string_view chunk) {
    for (std::size_t end = 0; (end = chunk.find('\n')) != std::string_view::npos; chunk.remove_prefix(end + 1)) {
      take(line.append(chunk, 0, end));
      line.clear();
    }
    line += chunk;
    if (std::ssize(line) > max_line_bytes) refuse_size(path, "has a line longer", max_line_bytes);
  });
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
  const std::string draft = draft_of(path);
  const File file(std::fopen(draft.c_str(), "wb"));
  if (file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 && std::rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const std::error_code error = last_error();
  unlink(draft.c_str());
  throw std::system_error(error, "cannot write " + path.string());
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

bool is_executable(const std::filesystem::path& path) { return access(path.c_str(), X_OK) == 0; }

void require_writable_folder(const std::filesystem::path& folder, std::string_view flag) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) {  // permissions do not tell: root passes them on file systems that take no files
    std::string trial = folder / ".ffnbench-XXXXXX";
    const int descriptor = mkstemp(trial.data());
    if (descriptor >= 0) {
      close(descriptor);
      unlink(trial.c_str());
      return;
    }
    error = last_error();
  }
  throw InputError(fmt::format("{}: cannot write in {}: {}; choose a folder that you can write to", flag,
                               folder.string(), error.message()));
}

}  // namespace ffnbench

#include "support/journal_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "support/files.h"
#include "support/input_error.h"

namespace ffnbench {
namespace {

[[noreturn]] void fail_to_write(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

bool is_named(int descriptor, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

int open_locked(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_to_write(path);
  // Other errors mean a file system without locks, as on some clusters, which is no reason not to run.
  const bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (taken || !is_named(descriptor, path)) {  // its holder may have replaced or deleted it just now
    close(descriptor);
    throw InputError(fmt::format("-o: {} is being written by another run; choose another name", path));
  }
  return descriptor;
}

}  // namespace

JournalFile::JournalFile(std::string path) : path_(std::move(path)) {
  try {
    descriptor_ = open_locked(path_);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("-o: {}; choose another name", error.what()));
  }
}

JournalFile::~JournalFile() {
  if (is_named(descriptor_, path_) && is_empty()) unlink(path_.c_str());
  close(descriptor_);
}

bool JournalFile::is_empty() const { return lseek(descriptor_, 0, SEEK_END) == 0; }

void JournalFile::replace(std::string_view lines) {
  const int successor = open_locked(draft_of(path_));  // locked before it takes the name
  try {
    replace_file(path_, lines);
  } catch (const std::system_error&) {
    close(successor);
    throw;
  }
  close(std::exchange(descriptor_, successor));
}

void JournalFile::append(std::string_view lines) {
  if (!write_all(descriptor_, lines)) fail_to_write(path_);
}

}  // namespace ffnbench

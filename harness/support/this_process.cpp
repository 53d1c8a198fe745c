#include "support/this_process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "support/files.h"

namespace ffnbench {

const std::filesystem::path& program_folder() {
  static const std::filesystem::path kFolder = std::filesystem::read_symlink(kThisProgram).parent_path();
  return kFolder;
}

int process_id() { return getpid(); }

void tie_to_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
}

std::FILE* take_over_stdout() {
  std::FILE* stream = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return stream;
}

// A file in memory and not a pipe, which would need a writer after this program has been replaced.
bool replace_stdin(std::string_view text) {
  const int file = memfd_create("stdin", 0);
  return file >= 0 && write_all(file, text) && lseek(file, 0, SEEK_SET) == 0 && dup2(file, STDIN_FILENO) >= 0;
}

void replace_program(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  execvp(arguments.front(), arguments.data());
}

}  // namespace ffnbench

#include "report/plot/script.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "support/text.h"
#include "support/this_process.h"

namespace ffnbench {
namespace {

namespace fs = std::filesystem;

// Where the Python that draws belongs, and how to put it there.
struct Environment {
  fs::path folder;
  std::string how_to_install;
};

// In a build folder the script is a link into the checkout.
Environment environment_of(const fs::path& script) {
  const fs::path home = fs::canonical(script).parent_path();
  if (fs::exists(home / "run.sh")) {
    return {home.parent_path() / ".toolchain/plots",
            fmt::format("This installs them, once, and plots:\n  {} plot RESULTS -o DIR", shell_word(home / "run.sh"))};
  }
  const fs::path folder = home / "python";
  return {folder, fmt::format("Either of these installs them:\n"
                              "  python3 -m venv {0} && {0}/bin/pip install 'altair==6.*' 'vl-convert-python==1.9.*'\n"
                              "  micromamba create -p {0} -c conda-forge altair=6 vl-convert-python=1.9",
                              shell_word(folder))};
}

}  // namespace

void become_plot_script(const std::vector<std::string>& arguments, std::string_view input) {
  const fs::path script = program_folder().parent_path() / "share/ffnbench/plot.py";
  if (!fs::exists(script)) {
    throw std::runtime_error(
        fmt::format("{} is missing; keep the share/ folder beside the bin/ that holds ffnbench", script.string()));
  }
  const Environment environment = environment_of(script);
  const std::string advice = fmt::format(
      "Plots need Python 3.11 or newer with Altair 6 and vl-convert. {}\nOr set FFNBENCH_PYTHON to a Python that has "
      "them.",
      environment.how_to_install);

  std::vector<std::string> command = {"python3"};
  if (const char* chosen = std::getenv("FFNBENCH_PYTHON"); chosen != nullptr && *chosen != '\0') {
    command = {chosen};
  } else if (const fs::path own = environment.folder / "bin/python"; fs::exists(own)) {
    command = {own, "-E", "-s"};  // ignoring PYTHONPATH and the user's own packages
  }
  command.insert(command.end(), {"-X", "utf8", script, advice});
  command.insert(command.end(), arguments.begin(), arguments.end());

  if (!replace_stdin(input))
    throw std::system_error(errno, std::generic_category(), "cannot pass the results to the plot script");
  replace_program(command);
  throw std::runtime_error(fmt::format("cannot start {}: {}. {}", command.front(), std::strerror(errno), advice));
}

}  // namespace ffnbench

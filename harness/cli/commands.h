#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/settings.h"

// One function, and one file, for each command. They return the exit code, and throw InputError for code 2.
namespace ffnbench::cli {

struct Invocation {
  std::vector<std::string> arguments;  // all that follows the program's name
  std::optional<std::string> scenario;
  std::vector<std::string> results;
  Settings flags;
  bool json = false;
};

int run(const Invocation& invocation);
int plan(const Invocation& invocation);
int devices(const Invocation& invocation);
int models(const Invocation& invocation);
int show(const Invocation& invocation);

}  // namespace ffnbench::cli

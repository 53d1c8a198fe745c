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
  std::vector<std::string> results;  // for `compare --paired`, the two programs and the scenario
  std::optional<std::string> backend;
  Settings flags;
  bool json = false;
  bool paired = false;
};

int run(const Invocation& invocation);
int plan(const Invocation& invocation);
int devices(const Invocation& invocation);
int check(const Invocation& invocation);
int models(const Invocation& invocation);
int show(const Invocation& invocation);
int compare(const Invocation& invocation);
int export_results(const Invocation& invocation);
int plot(const Invocation& invocation);

// For another build's `compare --paired`: becomes the worker of a backend, or without one says which build this is.
int worker(const Invocation& invocation);

}  // namespace ffnbench::cli

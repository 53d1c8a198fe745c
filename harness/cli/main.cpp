#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "built_in/built_in.h"
#include "cli/commands.h"
#include "runner/build_info.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

constexpr int kBadInput = 2;

constexpr const char* kListHelp =
    "A LIST is comma-separated. Numbers also take ranges: 1..4096 doubles, 1..4096*4 multiplies by 4, and\n"
    "512..4096+512 adds.\n\n";

CLI::Option* add_flag(CLI::App& command, const Key& key, Settings& flags) {
  const std::string flag = fmt::format("--{}", key.name);
  const std::string help(key.help);
  const auto store = [&flags, &key, flag](const std::string& text) {
    if (text.starts_with("--")) throw InputError(fmt::format("{}: its value is missing before {}", flag, text));
    flags.set(key.name, {text, flag});
  };
  CLI::Option* option = nullptr;
  if (key.value.empty()) {
    option = command.add_flag_function(flag, [=](std::int64_t count) { store(count > 0 ? "yes" : "no"); }, help);
  } else if (key.scope == Scope::axis) {  // --d 512 --d 1024 is one list
    const auto join = [=](const std::vector<std::string>& lists) { store(fmt::to_string(fmt::join(lists, ","))); };
    option = command.add_option_function<std::vector<std::string>>(flag, join, help);
    option->expected(1)->allow_extra_args(false)->take_all();
  } else {
    option = command.add_option_function<std::string>(key.name == "output" ? "-o," + flag : flag, store, help);
  }
  option->type_name(std::string(key.value));
  return option->group(key.scope == Scope::run ? "Run" : "Axes");
}

CLI::App* add_sweep_command(CLI::App& app, const char* name, const char* summary, Invocation& invocation) {
  std::vector<std::string_view> names;
  for (const BuiltInScenario& scenario : built_in_scenarios()) names.push_back(scenario.name);
  CLI::App* command = app.add_subcommand(name, summary);
  command
      ->add_option("SCENARIO", invocation.scenario,
                   fmt::format("A TOML file, or a built-in one: {}. With no axis given, quick", fmt::join(names, ", ")))
      ->type_name("");
  for (const Key& key : all_keys()) add_flag(*command, key, invocation.flags);
  command->allow_extras();
  return command;
}

CLI::App* add_reading_command(CLI::App& app, const char* name, const char* summary, Invocation& invocation) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("RESULTS", invocation.results, "Result files, or folders of them")->required()->type_name("");
  for (const Key& key : all_keys()) {
    if (key.scope == Scope::run) continue;
    CLI::Option* filter = add_flag(*command, key, invocation.flags)->group("Filters");
    if (key.scope == Scope::axis) filter->description("Only these");
  }
  command->allow_extras();
  return command;
}

void add_compare(CLI::App& app, Invocation& invocation) {
  static constexpr auto kOwnKeys = std::to_array<Key>({
      {"threshold", Scope::run, "PERCENT", "How much slower or larger a case may get (default 5%)"},
      {"format", Scope::run, "FORMAT", "text (default), markdown, json"},
      {"time-limit", Scope::run, "SECONDS",
       "With --paired: when to stop adding rounds to undecided cases (default 300)"},
  });
  CLI::App* command = app.add_subcommand("compare", "Gate NEW against BASE: fail if a case got slower, larger or lost");
  command
      ->add_option("BASE_AND_NEW", invocation.results,
                   "Two result files or folders. With --paired: two ffnbench programs, and then a scenario")
      ->type_name("");
  command->add_flag("--paired", invocation.paired, "Measure two builds in alternation, as suits a noisy machine");
  for (const Key& key : kOwnKeys) add_flag(*command, key, invocation.flags)->group("OPTIONS");
  for (const Key& key : all_keys()) {
    CLI::Option* option = add_flag(*command, key, invocation.flags);
    option->group(key.scope == Scope::run ? "Run, with --paired" : "Filters; with --paired, axes");
    if (key.name == "output")
      option->type_name("DIR")->description("Save base.json and new.json here, with their CSVs");
    if (key.name == "rounds") option->description("Rounds that every case gets (default and at least 3)");
    if (key.name == "dump" || key.name == "resume") option->group("");
  }
  command->allow_extras();
  command->footer(
      "Exit codes: 0 no regression, 1 a regression or a failed case, 2 cannot be compared, 3 too noisy to tell.\n\n"
      "Examples:\n"
      "  ffnbench compare before.json after.json --threshold 3%\n"
      "  ffnbench compare --paired base/build/bin/ffnbench build/bin/ffnbench ci --format markdown");
}

void add_plot(CLI::App& app, Invocation& invocation) {
  static constexpr auto kOwnKeys = std::to_array<Key>({
      {"output", Scope::run, "DIR", "The folder to write in (default plots)"},
      {"format", Scope::run, "LIST", "Of the figures: png, svg, pdf (default png,svg)"},
      {"baseline", Scope::run, "DEVICE", "Of the speed-ups: an id, host, label, file or part of a name"},
      {"ignore", Scope::run, "LIST", "host, label: runs that differ in these are of one device"},
      {"pages", Scope::run, "N", "The most pages of one figure (default 3)"},
  });
  CLI::App* command = add_reading_command(app, "plot", "Draw figures, and a report that opens offline", invocation);
  for (const Key& key : kOwnKeys) add_flag(*command, key, invocation.flags)->group("OPTIONS");
  command->footer(
      fmt::format("{}Examples:\n"
                  "  ffnbench plot results -o plots\n"
                  "  ffnbench plot laptop.json server.json --baseline laptop --precision bf16 --format pdf",
                  kListHelp));
}

void add_commands(CLI::App& app, Invocation& invocation) {
  add_sweep_command(app, "run", "Measure, print a table, and save JSON and CSV", invocation)
      ->footer(fmt::format("{}Examples:\n"
                           "  ffnbench run\n"
                           "  ffnbench run --d 4096 --hidden 14336 --batch 1..512 --precision bf16 -o llama\n"
                           "  ffnbench run --d 2048 --block gelu,swiglu --match-budget",
                           kListHelp));

  CLI::App* plan = add_sweep_command(app, "plan", "List the cases of a run without measuring them", invocation);
  plan->add_flag("--json", invocation.json, "Print JSON");
  plan->footer(fmt::format("{}Example:\n  ffnbench plan full --precision bf16", kListHelp));

  CLI::App* devices = app.add_subcommand("devices", "List the devices, and why any backend is unavailable");
  devices->add_flag("--json", invocation.json, "Print JSON");
  devices->allow_extras()->footer("Example:\n  ffnbench devices --json");

  CLI::App* check = app.add_subcommand("check", "Verify every kernel on this machine's devices, for a bug report");
  for (const Key& key : all_keys()) {
    if (key.name == "device") add_flag(*check, key, invocation.flags)->group("OPTIONS");
    if (key.name == "precision") add_flag(*check, key, invocation.flags)->group("OPTIONS")->description("Only these");
  }
  check->add_flag("--json", invocation.json, "Print JSON");
  check->allow_extras()->footer(
      "Exit codes: 0 all passed, 1 a kernel failed or none could run, 2 bad input.\n\n"
      "Example:\n  ffnbench check --device cuda:0");

  app.add_subcommand("models", "List the built-in model names, with their blocks")
      ->allow_extras()
      ->footer("Example:\n  ffnbench models | grep llama");

  add_reading_command(app, "show", "Print results; several devices or runs stand side by side", invocation)
      ->footer(fmt::format("{}Example:\n  ffnbench show laptop.json server.json --precision bf16", kListHelp));

  add_compare(app, invocation);

  static constexpr Key kExportFormat{"format", Scope::run, "FORMAT", "csv, markdown, gbench, github-action-benchmark"};
  CLI::App* exporter =
      add_reading_command(app, "export", "Print results for a spreadsheet or another tool", invocation);
  add_flag(*exporter, kExportFormat, invocation.flags)->group("OPTIONS");
  exporter->footer(fmt::format("{}Example:\n  ffnbench export results --format csv > all.csv", kListHelp));

  add_plot(app, invocation);

  app.add_subcommand("worker")->group("")->add_option("BACKEND", invocation.backend);
}

// The parser would only list what it did not expect; this says what was probably meant.
void refuse_extras(const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) return;
  const std::string word = extras.front().substr(0, extras.front().find('='));
  std::vector<std::string> known;
  const bool is_flag = word.starts_with('-');
  if (is_flag && command.get_parent() == nullptr) {
    throw InputError(fmt::format("{0} needs a command before it, as in `ffnbench run {0} ...`", word));
  }
  if (is_flag) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) known.push_back(option->get_name());
    }
    const std::string spelt = "--" + to_lower(word.substr(std::min(word.find_first_not_of('-'), word.size())));
    throw InputError(fmt::format("unknown flag {}; {}", word, suggest(spelt, {known.begin(), known.end()})));
  }
  if (command.get_parent() != nullptr) {
    throw InputError(fmt::format("unexpected \"{}\"; the values of a list are joined by commas, as in 1,8", word));
  }
  for (const CLI::App* each : command.get_subcommands({})) {
    if (!each->get_group().empty()) known.push_back(each->get_name());
  }
  throw InputError(fmt::format("unknown command \"{}\"; {}", word, suggest(word, {known.begin(), known.end()})));
}

int dispatch(int argc, char** argv) {
  Invocation invocation;
  invocation.arguments.assign(argv + 1, argv + argc);
  CLI::App app("Compares hardware on the transformer feed-forward block.", "ffnbench");
  app.set_version_flag("--version",
                       std::string(trim(fmt::format("ffnbench {} {}", program_version(), program_commit()))));
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->column_width(28);
  add_commands(app, invocation);
  app.allow_extras();
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; --help shows the usage", error.what()));
  }
  refuse_extras(app);
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kBadInput;
  }
  const CLI::App& command = *app.get_subcommands().front();
  refuse_extras(command);
  const std::map<std::string, int (*)(const Invocation&)> commands = {
      {"run", run},     {"plan", plan},       {"devices", devices},       {"models", models},
      {"show", show},   {"compare", compare}, {"export", export_results}, {"plot", plot},
      {"check", check}, {"worker", worker}};
  const int code = commands.at(command.get_name())(invocation);
  if (!std::cout.flush() && errno != EPIPE) throw std::runtime_error("cannot write to standard output");
  return code;
}

}  // namespace
}  // namespace ffnbench::cli

int main(int argc, char** argv) {
  try {
    return ffnbench::cli::dispatch(argc, argv);
  } catch (const ffnbench::InputError& error) {
    std::cerr << "ffnbench: " << error.what() << '\n';
    return ffnbench::cli::kBadInput;
  } catch (const std::exception& error) {
    std::cerr << "ffnbench: " << error.what() << '\n';
    return 1;
  }
}

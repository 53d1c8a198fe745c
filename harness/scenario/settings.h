#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

// Flags and scenario keys are one vocabulary. Both become Settings, and are parsed only from there.
namespace ffnbench {

enum class Scope {
  axis,   // a list, which multiplies the cases or filters results
  sweep,  // changes how a sweep's axes are read
  run,    // holds for the whole run
};

struct Key {
  std::string_view name;
  Scope scope;
  std::string_view value;  // as --help shows it; empty for a switch
  std::string_view help;
};

inline constexpr auto kKeys = std::to_array<Key>({
    {"d", Scope::axis, "LIST", "Model width (default 1024)"},
    {"hidden", Scope::axis, "LIST", "Hidden width: a number or a multiple of d (default 4d plain, 8/3d gated)"},
    {"batch", Scope::axis, "LIST", "Tokens in one pass (default 1,64)"},
    {"block", Scope::axis, "LIST", "swiglu (default), gelu, geglu, relu, and so on, or all"},
    {"bias", Scope::axis, "LIST", "yes, no (default yes plain, no gated)"},
    {"precision", Scope::axis, "LIST", "f32 (default), tf32, f16, bf16, int8, fp8, q8_0, q4_0"},
    {"device", Scope::axis, "LIST", "A device or backend from `ffnbench devices`, or all (default)"},
    {"kernel", Scope::axis, "LIST", "best (default), library, unfused"},
    {"cache", Scope::axis, "LIST", "cold (default): weights come from memory; warm: one copy, reused"},
    {"threads", Scope::axis, "LIST", "CPU threads (default: the fastest physical cores that may be used)"},
    {"pass", Scope::axis, "LIST", "forward (default), or train: forward and backward"},
    {"model", Scope::axis, "LIST", "A name from `ffnbench models`, or a config.json: sets d, hidden, block and bias"},
    {"match-budget", Scope::sweep, "", "Read --hidden as the plain width, and give gated blocks two thirds of it"},
    {"multiple-of", Scope::sweep, "N", "Round every derived width up to a multiple of N"},
    {"output", Scope::run, "NAME", "Write NAME.json and NAME.csv (default results/<host>-<time>)"},
    {"overwrite", Scope::run, "", "Replace results that exist under that name"},
    {"resume", Scope::run, "", "Continue the results under that name: run what is missing, then what failed"},
    {"shard", Scope::run, "I/N", "Take part I of N, counted from 1; the parts are of about equal work"},
    {"time", Scope::run, "SECONDS", "Timed work for each case in each round (default 0.3)"},
    {"rounds", Scope::run, "N", "Measure every case N times, each time in a fresh process (default 1)"},
    {"seed", Scope::run, "N", "Seed of the operands and of the order of cases (default 1)"},
    {"label", Scope::run, "TEXT", "A note to keep in every record"},
    {"timeout", Scope::run, "SECONDS", "Deadline for each case (default: none while it makes progress)"},
    {"dump", Scope::run, "DIR", "Save the operands and output of a single case as .npy files"},
});

struct Setting {
  std::string text;    // as on the command line
  std::string origin;  // for messages: "--batch" or "sweep.toml:7"

  [[noreturn]] void refuse(std::string_view problem) const;  // throws InputError
};

class Settings {
 public:
  void set(std::string_view key, Setting setting) { values_.insert_or_assign(std::string(key), std::move(setting)); }
  const Setting* find(std::string_view key) const;

  // These settings, and those of `defaults` that are not among them.
  Settings over(Settings defaults) const;

 private:
  std::map<std::string, Setting, std::less<>> values_;
};

}  // namespace ffnbench

#pragma once

#include <map>
#include <span>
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

std::span<const Key> all_keys();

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

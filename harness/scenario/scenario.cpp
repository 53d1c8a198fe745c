#include "scenario/scenario.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "built_in/built_in.h"
#include "models/catalogue.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/integers.h"
#include "support/text.h"
#include "support/toml.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kMaxFileBytes = 4 * kMiB;

Setting place(std::string_view source, std::size_t line) { return {"", fmt::format("{}:{}", source, line)}; }

std::string scalar_text(const toml::node& node, const Setting& where, std::string_view key) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return fmt::to_string(integer->get());
  // `hidden = 4.0` more likely means 4d than four, so it keeps its point and is refused.
  if (const auto* real = node.as_floating_point())
    return key == "hidden" ? fmt::format("{:#}", real->get()) : fmt::to_string(real->get());
  if (const auto* boolean = node.as_boolean()) return boolean->get() ? "yes" : "no";
  where.refuse(fmt::format("\"{}\" takes numbers or quoted text, as on the command line", key));
}

std::string value_text(const toml::node& node, const Setting& where, const Key& key) {
  const toml::array* list = node.as_array();
  if (list == nullptr) return scalar_text(node, where, key.name);
  if (list->empty()) where.refuse(fmt::format("\"{}\" has no values; give it some, or remove the line", key.name));
  if (key.scope != Scope::axis && list->size() > 1) where.refuse(fmt::format("\"{}\" takes a single value", key.name));
  std::string text;
  for (const toml::node& item : *list) text += scalar_text(item, where, key.name) + ',';
  text.pop_back();
  return text;
}

const Key& find_key(std::string_view written, const Setting& where) {
  std::string name = to_lower(written);
  std::ranges::replace(name, '_', '-');
  if (const auto key = std::ranges::find(all_keys(), name, &Key::name); key != all_keys().end()) return *key;
  std::vector<std::string_view> names = {"sweep"};
  for (const Key& key : all_keys()) names.push_back(key.name);
  where.refuse(fmt::format("unknown key \"{}\"; {}", written, suggest(name, names)));
}

Settings read_settings(const toml::table& table, std::string_view source, bool in_sweep) {
  Settings settings;
  for (const auto& [written, node] : table) {
    if (written == "sweep" && !in_sweep) continue;
    Setting setting = place(source, written.source().begin.line);
    const Key& key = find_key(written.str(), setting);
    if (in_sweep && key.scope == Scope::run) {
      setting.refuse(fmt::format("\"{}\" holds for the whole run; move it above the first [[sweep]]", key.name));
    }
    if (const Setting* other = settings.find(key.name)) {
      setting.refuse(fmt::format("\"{}\" is also set at {}; remove one", key.name, other->origin));
    }
    setting.text = value_text(node, setting, key);
    settings.set(key.name, std::move(setting));
  }
  return settings;
}

// Each dot in a key is a level of recursion in the parser, which limits only brackets. Keys in inline tables add up
// over many lines, so those dots are counted for the whole file: all that stand before a "=", and are no range's.
void check_nesting(std::string_view text, std::string_view source) {
  constexpr int kMaxDots = 1000;
  std::ptrdiff_t in_keys = 0;
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') > kMaxDots) {
      place(source, number).refuse(fmt::format("more than {} dots in one line; split it", kMaxDots));
    }
    const std::string_view keys = line.starts_with('#') ? "" : line.substr(0, line.rfind('=') + 1);
    for (std::size_t i = 1; i + 1 < keys.size(); ++i) {
      in_keys += keys[i] == '.' && keys[i - 1] != '.' && keys[i + 1] != '.' ? 1 : 0;
    }
    if (in_keys > kMaxDots) {
      place(source, number)
          .refuse(fmt::format("more than {} dots among keys; write each key in a line of its own, under [[sweep]]",
                              kMaxDots));
    }
  }
}

toml::table parse_toml(std::string_view text, std::string_view source) {
  check_nesting(text, source);
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{}: not UTF-8 text (UTF-16, perhaps); save it as UTF-8", source));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    place(source, error.source().begin.line)
        .refuse(fmt::format(R"({}; scenarios are TOML in UTF-8, with lines such as batch = [1, 8] or batch = "1..64")",
                            error.description()));
  }
}

// So that a scenario and its configs can be kept together, and run from anywhere.
void find_models_beside(const std::filesystem::path& scenario_file, Settings& settings) {
  const Setting* models = settings.find("model");
  if (models == nullptr || !scenario_file.has_parent_path()) return;
  std::vector<std::string> values;
  for (const std::string_view value : split(models->text, ',')) {
    values.push_back(model_beside(scenario_file.parent_path(), std::string(value)));
  }
  settings.set("model", {fmt::to_string(fmt::join(values, ",")), models->origin});
}

}  // namespace

Scenario parse_scenario(std::string_view toml, std::string_view source) {
  const toml::table table = parse_toml(toml, source);
  if (table.empty()) throw InputError(fmt::format("{}: sets nothing; add a line such as d = 1024", source));
  Scenario scenario{read_settings(table, source, false), {}};
  if (const toml::node* sweeps = table.get("sweep")) {
    if (sweeps->is_table()) {
      scenario.sweeps.push_back(read_settings(*sweeps->as_table(), source, true));
    } else if (sweeps->is_array_of_tables()) {
      for (const toml::node& sweep : *sweeps->as_array()) {
        scenario.sweeps.push_back(read_settings(*sweep.as_table(), source, true));
      }
    } else {
      place(source, sweeps->source().begin.line).refuse("start each sweep with a line that reads [[sweep]]");
    }
  }
  return scenario;
}

Scenario load_scenario(const std::string& name_or_path) {
  std::vector<std::string_view> names;
  for (const BuiltInScenario& built_in : built_in_scenarios()) {
    if (built_in.name == to_lower(name_or_path)) return parse_scenario(built_in.toml, name_or_path + ".toml");
    names.push_back(built_in.name);
  }
  std::error_code ignored;
  if (!std::filesystem::exists(name_or_path, ignored)) {
    if (name_or_path.find_first_not_of("0123456789") == std::string::npos) {
      throw InputError(
          fmt::format("unexpected \"{}\"; the values of a list are joined by commas, as in 1,8", name_or_path));
    }
    throw InputError(fmt::format("\"{}\" is neither a file nor a built-in scenario; {}", name_or_path,
                                 suggest(name_or_path, names)));
  }
  Scenario scenario = parse_scenario(read_file(name_or_path, kMaxFileBytes), name_or_path);
  find_models_beside(name_or_path, scenario.shared);
  for (Settings& sweep : scenario.sweeps) find_models_beside(name_or_path, sweep);
  return scenario;
}

}  // namespace ffnbench

#include "models/catalogue.h"

#include <fmt/format.h>

#include "models/config_file.h"
#include "models/hub_cache.h"
#include "models/interpret.h"
#include "models/tables.h"
#include "support/home.h"
#include "support/input_error.h"
#include "support/text.h"
#include "support/unicode.h"

namespace ffnbench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kConfigFile = "config.json";

// True of a link that leads nowhere too, so that the message is about the link.
bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_built_in(const std::string& value) { return built_in_configs().contains(to_lower(value)); }

Model built_in_model(const std::string& name) { return interpret_config(built_in_configs().at(name), name, name); }

Model read_model(fs::path path) {
  if (is_folder(path)) {
    if (!is_present(path / kConfigFile) && is_folder(path / "snapshots")) path = current_snapshot(path);
    if (!is_present(path / kConfigFile)) {
      throw InputError(
          fmt::format("{}: holds no {}; give the file, or the folder that it is in", path.string(), kConfigFile));
    }
    path /= kConfigFile;
  }
  if (std::error_code ignored; fs::is_symlink(path, ignored) && !fs::exists(path, ignored)) {
    throw InputError(fmt::format("{}: links to {}, which is missing; download the file again", path.string(),
                                 fs::read_symlink(path, ignored).string()));
  }
  return interpret_config(read_config(path), model_name_at(path), path.string());
}

std::string likely_built_in(const std::string& value) {
  std::vector<std::string_view> names;
  for (const auto& entry : built_in_configs()) names.emplace_back(entry.key());
  const std::string hint = suggest(to_lower(model_name_at(value)), names);
  return hint.starts_with("did you mean") ? hint : "`ffnbench models` lists the names";
}

}  // namespace

std::vector<Model> built_in_models() {
  std::vector<Model> models;
  for (const auto& entry : built_in_configs()) models.push_back(built_in_model(entry.key()));
  return models;
}

Model load_model(const std::string& value) {
  if (is_built_in(value)) return built_in_model(to_lower(value));
  if (const fs::path path = expand_home(value); is_present(path)) return read_model(path);
  if (const auto repository = find_cached_repository(value)) return read_model(*repository);
  throw InputError(
      fmt::format("\"{}\" is not a built-in model, a file, a folder, or a repository in {} (nothing is "
                  "downloaded); {}",
                  value, hub_cache_folder().string(), likely_built_in(value)));
}

// Records are UTF-8, and file names need not be.
std::string model_name_at(const fs::path& path) {
  std::error_code ignored;
  fs::path place = fs::absolute(path, ignored).lexically_normal();  // links stay: in the cache they lead to hashes
  if (!place.has_filename() || place.filename() == kConfigFile) place = place.parent_path();
  if (const auto id = repository_id(place)) return to_valid_utf8(*id);
  const std::string name = to_lower(place.extension().string()) == ".json" ? place.stem() : place.filename();
  return name.empty() ? "config" : to_valid_utf8(name);
}

std::string model_beside(const fs::path& folder, const std::string& value) {
  return !value.empty() && !is_built_in(value) && is_present(folder / value) ? (folder / value).string() : value;
}

}  // namespace ffnbench

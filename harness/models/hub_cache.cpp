#include "models/hub_cache.h"

#include <fmt/format.h>

#include <cstdlib>
#include <vector>

#include "support/files.h"
#include "support/home.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

}  // namespace

fs::path hub_cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("HF_HUB_CACHE", ""), std::pair("HUGGINGFACE_HUB_CACHE", ""), std::pair("HF_HOME", "/hub"),
        std::pair("XDG_CACHE_HOME", "/huggingface/hub")}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return expand_home(value) + below;
  }
  return expand_home("~/.cache/huggingface/hub");
}

std::optional<fs::path> find_cached_repository(std::string_view id) {
  for (const fs::path& folder : entries_of(hub_cache_folder())) {
    const std::optional<std::string> cached = repository_id(folder);
    if (cached && to_lower(*cached) == to_lower(id)) return folder;
  }
  return std::nullopt;
}

fs::path current_snapshot(const fs::path& repository) {
  constexpr std::int64_t kMaxRefBytes = 256;
  const fs::path snapshots = repository / "snapshots";
  std::error_code ignored;
  if (const fs::path main = repository / "refs/main"; fs::exists(main, ignored)) {
    return snapshots / trim(read_file(main, kMaxRefBytes));
  }
  const std::vector<fs::path> revisions = entries_of(snapshots);
  if (revisions.size() != 1) {
    throw InputError(fmt::format("{}: holds {} revisions, and none is marked as main; give the folder of one",
                                 snapshots.string(), revisions.size()));
  }
  return revisions.front();
}

std::optional<std::string> repository_id(const fs::path& folder) {
  constexpr std::string_view kPrefix = "models--";
  const bool is_snapshot = folder.parent_path().filename() == "snapshots";
  std::string id = (is_snapshot ? folder.parent_path().parent_path() : folder).filename();
  if (!id.starts_with(kPrefix)) return std::nullopt;
  id.erase(0, kPrefix.size());
  if (const std::size_t dashes = id.find("--"); dashes != std::string::npos) id.replace(dashes, 2, "/");
  return id;
}

}  // namespace ffnbench

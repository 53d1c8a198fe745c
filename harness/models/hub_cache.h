#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// The local Hugging Face cache, which keeps the repository ORG/NAME as
//   models--ORG--NAME/refs/main             a revision
//   models--ORG--NAME/snapshots/REVISION/   links to its files
namespace ffnbench {

// Where huggingface_hub keeps it, going by the same variables.
std::filesystem::path hub_cache_folder();

// The repository's folder, if the cache has it. Case is ignored, as it is on the Hub.
std::optional<std::filesystem::path> find_cached_repository(std::string_view id);

// The files of the main branch, or else of the only revision. Throws InputError.
std::filesystem::path current_snapshot(const std::filesystem::path& repository);

// "ORG/NAME" for a repository's folder or a snapshot of it.
std::optional<std::string> repository_id(const std::filesystem::path& folder);

}  // namespace ffnbench

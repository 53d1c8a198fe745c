#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/model.h"

// From a value of --model to the model: a built-in name, else a file or folder, else a repository in the local cache.
namespace ffnbench {

std::vector<Model> built_in_models();

Model load_model(const std::string& value);  // throws InputError

// What a record calls the model at `path`, which need not exist: the repository's id in the Hugging Face cache, else
// the name of a config.json's folder, else the name of the file.
std::string model_name_at(const std::filesystem::path& path);

// The path that `value` means in a scenario that lies in `folder`, if the file is there; otherwise `value` itself.
std::string model_beside(const std::filesystem::path& folder, const std::string& value);

}  // namespace ffnbench

#include "cuda/device/cublas.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <vector>

namespace ffnbench::cuda {
namespace {

constexpr int kBlackwell = 100;
constexpr std::size_t kFirstForBlackwell = 120800;

Cublas loaded;

// A library needs a driver of its own major version, or a later one.
int newest_version_for(int driver) { return driver >= 13000 ? 13 : 12; }

// First wherever the loader looks, and then where toolkits and conda put their libraries.
std::vector<std::string> folders_for(int version) {
  std::vector<std::string> folders = {""};
  for (const auto& [variable, folder] : {std::pair{"CUDA_HOME", "lib64"}, {"CONDA_PREFIX", "lib"}}) {
    const char* prefix = std::getenv(variable);
    if (prefix != nullptr && *prefix == '/') folders.push_back(fmt::format("{}/{}/", prefix, folder));
  }
  folders.insert(folders.end(), {"/usr/local/cuda/lib64/", fmt::format("/usr/local/cuda-{}/lib64/", version)});
  return folders;
}

std::optional<Cublas> open(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) return std::nullopt;
  Cublas functions;
  bool has_all = true;
#define FFNBENCH_FIND(name)                                                           \
  functions.name = reinterpret_cast<decltype(functions.name)>(dlsym(library, #name)); \
  has_all &= functions.name != nullptr;
  FFNBENCH_EACH_CUBLAS_FUNCTION(FFNBENCH_FIND)
#undef FFNBENCH_FIND
  return has_all ? std::optional(functions) : std::nullopt;
}

}  // namespace

std::string Cublas::version() const {
  const std::size_t number = cublasLtGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

bool load_cublas(int driver, int capability) {
  for (int version = newest_version_for(driver); version >= 12; --version) {
    for (const std::string& folder : folders_for(version)) {
      const auto found = open(fmt::format("{}libcublasLt.so.{}", folder, version));
      if (found && (capability < kBlackwell || found->cublasLtGetVersion() >= kFirstForBlackwell)) {
        loaded = *found;
        return true;
      }
    }
  }
  return false;
}

const Cublas& cublas() { return loaded; }

std::string how_to_get_cublas(int driver, int capability) {
  return fmt::format(
      "found no libcublasLt.so.12{}{}, so only ffnbench's own CUDA kernels run. Install NVIDIA's CUDA toolkit; or run "
      "`pip install nvidia-cublas-cu12` and put the folder with that file on LD_LIBRARY_PATH",
      capability >= kBlackwell ? " of 12.8 or later" : "",
      newest_version_for(driver) > 12 ? " or .13" : " (version 13 needs a newer driver)");
}

}  // namespace ffnbench::cuda

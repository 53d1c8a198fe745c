// The linker sends the backend's `dlopen` here. It finds no real library, whatever this machine has: those that the
// emulated one has are the program itself.

#include "cuda/tests/emulation/libraries.h"

#include <fmt/format.h>

#include "cuda/tests/emulation/machine.h"

namespace ffnbench::emulation {
namespace {

int cublas_version = 0;

}  // namespace

int loaded_cublas_version() { return cublas_version; }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" void* __real_dlopen(const char* name, int flags);

extern "C" void* __wrap_dlopen(const char* name, int flags) {
  for (const int version : machine().cublas_versions) {
    if (name != fmt::format("libcublasLt.so.{}", version)) continue;
    cublas_version = version;
    return __real_dlopen(nullptr, flags);
  }
  return name == std::string_view("libnvidia-ml.so.1") ? __real_dlopen(nullptr, flags) : nullptr;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace ffnbench::emulation

#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// A machine with NVIDIA cards, emulated on the host, so that the tests execute the CUDA backend's real sources. Its
// rules come from NVIDIA's headers and manuals, and never from what our code happens to do.
//
//   threads.cpp       a kernel's threads as fibers, with barriers and warp-wide instructions
//   tensor_cores.cpp  `mma` and `wgmma`
//   memory.cpp, streams.cpp, devices.cpp   the runtime
//   cublaslt.cpp, nvml.cpp                 the libraries that the backend loads
//   cuda/kernels/     stand-ins for the two headers that hold PTX and CUTLASS's main loop
namespace ffnbench::emulation {

struct Model {
  std::string_view name;
  unsigned pci_device;
  int capability;
  int multiprocessors;
  int l2_mib;
  int memory_gib;
  int shared_kib;  // for one block that opts in
};

inline constexpr auto kModels = std::to_array<Model>({{"T4", 0x1EB8, 75, 40, 4, 15, 64},
                                                      {"A100", 0x20B2, 80, 108, 40, 80, 163},
                                                      {"RTX 4090", 0x2684, 89, 128, 72, 24, 99},
                                                      {"H100", 0x2330, 90, 132, 50, 80, 227},
                                                      {"RTX 5090", 0x2B85, 120, 170, 96, 32, 99}});

// Bugs to plant in correct code, which show that the emulation would find them.
enum class Sabotage {
  none,
  no_barriers,          // __syncthreads does nothing
  no_waits,             // nor does waiting for the previous kernel
  short_allocations,    // by 16 bytes
  shifted_allocations,  // by 4 bytes
  library_faults,       // each of cuBLASLt's kernels has an illegal address
};

// Read at first use from FFNBENCH_EMULATED_SEED, _SABOTAGE and _CUBLAS (such as "12", or "none"); tests may change it.
struct Machine {
  Machine();

  int driver = 12090;
  std::set<int> cublas_versions = {12};
  int cublas_minor = 8;
  Sabotage sabotage = Sabotage::none;
  std::map<unsigned, unsigned> other_processes;  // their percent of the card, by id
  unsigned long long throttle_reasons = 0;
  float milliseconds_per_launch = 6;  // the clock counts launches, whatever their size, and so says nothing of speed

  std::mt19937 random;
  int current = 0;
  int early_starts = 0;             // kernels in the last graph launched that could overlap the one before
  cudaError_t fault = cudaSuccess;  // of a kernel, which ruins the process for good
};

Machine& machine();
inline const Model& model() { return kModels.at(machine().current); }

// Says why on stderr, which the runner keeps, and returns the error.
cudaError_t refuse(cudaError_t error, const std::string& why);

}  // namespace ffnbench::emulation

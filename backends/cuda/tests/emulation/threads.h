#pragma once

#include <vector_types.h>

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cuda/tests/emulation/machine.h"

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names, for the thread that is running
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
// NOLINTEND(readability-identifier-naming)

// A kernel's threads are fibers of one host thread. Blocks run in random order, and within a block a random warp runs
// until it has to wait, so that a missing barrier shows at once.
namespace ffnbench::emulation {

inline constexpr int kWarpLanes = 32;
inline constexpr std::size_t kDefaultSharedBytes = std::size_t{48} << 10;

struct Kernel {
  dim3 grid;
  dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  std::function<void()> thread{};
};

class ResidentBlock;

class KernelRun {
 public:
  explicit KernelRun(const Kernel& kernel);
  KernelRun(const KernelRun&) = delete;
  KernelRun& operator=(const KernelRun&) = delete;
  ~KernelRun();

  // Runs one block until it waits for the previous kernel, or to its end if it never does.
  void start_early();
  void finish();

 private:
  void take_next_block();

  const Kernel* kernel_;
  std::vector<std::size_t> blocks_left_;
  std::unique_ptr<ResidentBlock> resident_;
  bool has_started_ = false;
};

// What a thread calls.

// Waits for all lanes of the warp, and has `instruction` called once with what each of them brought.
using WarpOperands = std::array<void*, kWarpLanes>;
void run_in_warp(void (*instruction)(const WarpOperands&), void* operands);

void synchronise_block();
void wait_for_previous_grid();

// The block's memory for the variable that `key` stands for. It starts as NaN.
void* shared_variable(const void* key, std::size_t bytes);

// Ends the kernel, and with it all use of the card.
[[noreturn]] void trap(cudaError_t error, const std::string& why);

}  // namespace ffnbench::emulation

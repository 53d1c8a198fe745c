#include "cuda/tests/emulation/threads.h"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <numeric>
#include <span>

uint3 threadIdx, blockIdx;  // NOLINT(readability-identifier-naming)
dim3 blockDim, gridDim;     // NOLINT(readability-identifier-naming)

namespace ffnbench::emulation {
namespace {

namespace context = boost::context;

enum class State { ready, in_warp_instruction, at_barrier, awaiting_grid, done };

struct Stack {
  const void* bottom = nullptr;
  std::size_t bytes = 0;
};

// AddressSanitizer has to be told of each change of stack. Returns the stack that switched back.
Stack switch_to(context::fiber& fiber, [[maybe_unused]] Stack its) {
  Stack from;
#ifdef __SANITIZE_ADDRESS__
  void* saved = nullptr;
  __sanitizer_start_switch_fiber(&saved, its.bottom, its.bytes);
  fiber = std::move(fiber).resume();
  __sanitizer_finish_switch_fiber(saved, &from.bottom, &from.bytes);
#else
  fiber = std::move(fiber).resume();
#endif
  return from;
}

// Serves as one thread of block after block, and is never destroyed.
class Thread {
 public:
  explicit Thread(std::size_t index) {
    // Stacks of different lengths keep their tops out of each other's cache sets.
    const context::stack_context stack =
        context::fixedsize_stack((std::size_t{96} << 10) + index % 64 * 320).allocate();
    own_stack_ = {static_cast<std::byte*>(stack.sp) - stack.size, stack.size};
    fiber_ =
        context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                       context::fixedsize_stack(), [this](context::fiber&& scheduler) -> context::fiber {
#ifdef __SANITIZE_ADDRESS__
                         __sanitizer_finish_switch_fiber(nullptr, &scheduler_stack_.bottom, &scheduler_stack_.bytes);
#endif
                         scheduler_ = std::move(scheduler);
                         for (;;) {
                           (*body)();
                           pause(State::done);
                         }
                       });
  }

  void resume() { switch_to(fiber_, own_stack_); }

  void pause(State why) {
    state = why;
    scheduler_stack_ = switch_to(scheduler_, scheduler_stack_);
  }

  State state = State::done;
  uint3 id{};
  const std::function<void()>* body = nullptr;
  void (*instruction)(const WarpOperands&) = nullptr;
  void* operands = nullptr;

 private:
  context::fiber fiber_;
  context::fiber scheduler_;
  Stack own_stack_;
  Stack scheduler_stack_;
};

uint3 place_of(std::size_t index, dim3 sizes) {
  return {static_cast<unsigned>(index % sizes.x), static_cast<unsigned>(index / sizes.x % sizes.y),
          static_cast<unsigned>(index / sizes.x / sizes.y)};
}

std::size_t volume_of(dim3 sizes) { return std::size_t{sizes.x} * sizes.y * sizes.z; }

void note_fault(cudaError_t error, const std::string& why) {
  if (machine().fault == cudaSuccess) machine().fault = refuse(error, why);
}

Thread* running_thread = nullptr;
ResidentBlock* running_block = nullptr;

}  // namespace

class ResidentBlock {
 public:
  void start(const Kernel& kernel, std::size_t index) {
    kernel_ = &kernel;
    id_ = place_of(index, kernel.grid);
    shared_.clear();
    const std::size_t count = volume_of(kernel.block);
    while (pool_.size() < count) pool_.push_back(new Thread(pool_.size()));
    threads_ = std::span(pool_).first(count);
    for (std::size_t i = 0; i < count; ++i) {
      threads_[i]->state = State::ready;
      threads_[i]->id = place_of(i, kernel.block);
      threads_[i]->body = &kernel.thread;
    }
    warps_.resize((count + kWarpLanes - 1) / kWarpLanes);
    std::iota(warps_.begin(), warps_.end(), 0);
  }

  // To its end; or while the previous kernel has not ended, for as long as it can.
  void run(bool previous_has_ended) {
    running_block = this;
    blockIdx = id_;
    blockDim = kernel_->block;
    gridDim = kernel_->grid;
    previous_has_ended_ = previous_has_ended;
    if (previous_has_ended) release(State::awaiting_grid);
    do {
      std::ranges::shuffle(warps_, machine().random);
      for (const std::size_t warp : warps_) {
        run_warp(threads_.subspan(warp * kWarpLanes,
                                  std::min<std::size_t>(kWarpLanes, threads_.size() - warp * kWarpLanes)));
      }
    } while (machine().fault == cudaSuccess && !has(State::awaiting_grid) && release(State::at_barrier));
  }

  bool previous_has_ended() const { return previous_has_ended_; }

  void* shared_variable(const void* key, std::size_t bytes) {
    if (const auto found = shared_.find(key); found != shared_.end()) return found->second.data();
    std::size_t total = bytes;
    for (const auto& [other, memory] : shared_) total += memory.size();
    // Only dynamic shared memory may pass 48 KiB.
    if (total > kDefaultSharedBytes ||
        total + kernel_->dynamic_shared_bytes > static_cast<std::size_t>(model().shared_kib) << 10) {
      trap(cudaErrorLaunchOutOfResources, "a block takes too much shared memory");
    }
    return shared_.try_emplace(key, bytes, std::byte{0xFF}).first->second.data();
  }

 private:
  bool has(State state) const { return std::ranges::count(threads_, state, &Thread::state) > 0; }

  bool release(State state) {
    if (!has(state)) return false;
    for (Thread* thread : threads_) thread->state = thread->state == state ? State::ready : thread->state;
    return true;
  }

  // Lanes, too, are promised no order between two instructions that they share.
  static void run_warp(std::span<Thread*> lanes) {
    for (const unsigned order = machine().random() % kWarpLanes; machine().fault == cudaSuccess;) {
      WarpOperands operands{};
      const Thread* caller = nullptr;
      int arrived = 0;
      for (unsigned i = 0; i < kWarpLanes && machine().fault == cudaSuccess; ++i) {
        const unsigned lane = i ^ order;
        if (lane >= lanes.size()) continue;
        Thread& thread = *lanes[lane];
        if (thread.state == State::ready) {
          running_thread = &thread;
          threadIdx = thread.id;
          thread.resume();
        }
        if (thread.state != State::in_warp_instruction) continue;
        if (caller == nullptr) caller = &thread;
        arrived += thread.instruction == caller->instruction ? 1 : 0;
        operands[lane] = thread.operands;
      }
      if (caller == nullptr || machine().fault != cudaSuccess) return;
      if (arrived != kWarpLanes)
        return note_fault(cudaErrorIllegalInstruction, "not all lanes reach a warp-wide instruction");
      caller->instruction(operands);
      for (Thread* thread : lanes) thread->state = State::ready;
    }
  }

  const Kernel* kernel_ = nullptr;
  uint3 id_{};
  bool previous_has_ended_ = true;
  std::vector<Thread*> pool_;
  std::span<Thread*> threads_;
  std::vector<std::size_t> warps_;
  std::map<const void*, std::vector<std::byte>> shared_;
};

namespace {

// Kept for good, with their threads. After a fault those stand in mid-kernel, but nothing runs again.
auto& idle_blocks = *new std::vector<std::unique_ptr<ResidentBlock>>();

}  // namespace

KernelRun::KernelRun(const Kernel& kernel) : kernel_(&kernel), blocks_left_(volume_of(kernel.grid)) {
  std::iota(blocks_left_.begin(), blocks_left_.end(), 0);
  std::ranges::shuffle(blocks_left_, machine().random);
  if (idle_blocks.empty()) idle_blocks.push_back(std::make_unique<ResidentBlock>());
  resident_ = std::move(idle_blocks.back());
  idle_blocks.pop_back();
}

KernelRun::~KernelRun() { idle_blocks.push_back(std::move(resident_)); }

void KernelRun::take_next_block() {
  resident_->start(*kernel_, blocks_left_.back());
  blocks_left_.pop_back();
}

void KernelRun::start_early() {
  take_next_block();
  resident_->run(false);
  has_started_ = true;
}

void KernelRun::finish() {
  if (has_started_) resident_->run(true);
  while (!blocks_left_.empty() && machine().fault == cudaSuccess) {
    take_next_block();
    resident_->run(true);
  }
}

void run_in_warp(void (*instruction)(const WarpOperands&), void* operands) {
  running_thread->instruction = instruction;
  running_thread->operands = operands;
  running_thread->pause(State::in_warp_instruction);
}

void synchronise_block() {
  if (machine().sabotage != Sabotage::no_barriers) running_thread->pause(State::at_barrier);
}

void wait_for_previous_grid() {
  if (machine().sabotage == Sabotage::no_waits || running_block->previous_has_ended()) return;
  running_thread->pause(State::awaiting_grid);
}

void* shared_variable(const void* key, std::size_t bytes) { return running_block->shared_variable(key, bytes); }

void trap(cudaError_t error, const std::string& why) {
  note_fault(error, why);
  for (;;) running_thread->pause(State::done);
}

}  // namespace ffnbench::emulation

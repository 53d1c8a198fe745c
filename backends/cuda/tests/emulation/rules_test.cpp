// The emulation refuses what a card would. Without that, passing on it would mean little.

#include <gtest/gtest.h>

#include "backend/backend.h"
#include "cuda/device/runtime.h"
#include "cuda/kernels/library_product.h"
#include "cuda/tests/emulation/device_code.h"

namespace ffnbench::emulation {
namespace {

using cuda::DeviceBuffer;

class Rules : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    machine() = {};
    use_card(3);
  }

  void use_card(int index) {
    cuda::check(cudaSetDevice(index));
    cudaStream_t created = nullptr;
    cuda::check(cudaStreamCreateWithFlags(&created, 0));
    stream.reset(created);
  }

  cudaError_t start(void (*kernel)(int*), dim3 grid, dim3 block, int* data = nullptr,
                    std::size_t shared_bytes = 0) const {
    const cudaLaunchConfig_t config{grid, block, shared_bytes, stream.get(), nullptr, 0};
    return cudaLaunchKernelEx(&config, kernel, data);
  }

  // For a death test, since a fault ruins the process.
  void run_and_exit(void (*kernel)(int*), int threads) const {
    const DeviceBuffer buffer(400);
    cuda::check(start(kernel, 1, threads, reinterpret_cast<int*>(buffer.data())));
    std::_Exit(cudaStreamSynchronize(stream.get()) == cudaSuccess ? 0 : 1);
  }

  cuda::Owned<cudaStream_t, cudaStreamDestroy> stream;
};

void idle(int* /*data*/) {}
void __launch_bounds__(128) bounded(int* /*data*/) {}
void store_by_thread(int* data) { data[threadIdx.x] = 1; }
void take_49_kib(int* data) { shared_variable(data, std::size_t{49} << 10); }
void shuffle_in_half_a_warp(int* data) { *data = threadIdx.x < 16 ? __shfl_xor_sync(~0U, 1, 1) : 0; }
void note_warp(int* data) {
  if (threadIdx.x % kWarpLanes == 0) data[++data[0]] = static_cast<int>(threadIdx.x / kWarpLanes);
}

TEST_F(Rules, LaunchesKeepToTheCardsSizesAndTheKernelsBound) {
  EXPECT_EQ(start(idle, 2, 1024), cudaSuccess);
  EXPECT_NE(start(idle, 1, 1025), cudaSuccess);
  EXPECT_NE(start(idle, 1, {32, 33}), cudaSuccess);
  EXPECT_NE(start(idle, 0, 32), cudaSuccess);
  EXPECT_NE(start(idle, {1, 65536}, 32), cudaSuccess);
  EXPECT_EQ(start(bounded, 1, 128), cudaSuccess);
  EXPECT_NE(start(bounded, 1, 129), cudaSuccess);
}

TEST_F(Rules, SharedMemoryPast48KiBNeedsOptingInOnACardThatHasIt) {
  const auto opt_in = [] {
    return cudaFuncSetAttribute(reinterpret_cast<const void*>(idle), cudaFuncAttributeMaxDynamicSharedMemorySize,
                                100 << 10);
  };
  EXPECT_NE(start(idle, 1, 32, nullptr, 100 << 10), cudaSuccess);
  EXPECT_EQ(opt_in(), cudaSuccess);
  EXPECT_EQ(start(idle, 1, 32, nullptr, 100 << 10), cudaSuccess);
  use_card(2);
  EXPECT_NE(opt_in(), cudaSuccess);
  EXPECT_DEATH(run_and_exit(take_49_kib, 32), "too much shared memory");
}

TEST_F(Rules, KernelsFaultAsOnACard) {
  EXPECT_EXIT(run_and_exit(store_by_thread, 100), testing::ExitedWithCode(0), "");
  EXPECT_DEATH(run_and_exit(store_by_thread, 101), "a store out of bounds|AddressSanitizer");
  EXPECT_DEATH(run_and_exit(shuffle_in_half_a_warp, 32), "not all lanes");
}

TEST_F(Rules, WarpsRunInAnOrderThatTheSeedGives) {
  const auto order_with = [&](unsigned seed) {
    std::vector<int> order(33);
    machine().random.seed(seed);
    cuda::check(start(note_warp, 1, 1024, order.data()));
    return order;
  };
  EXPECT_EQ(order_with(1), order_with(1));
  EXPECT_NE(order_with(1), order_with(2));
}

TEST_F(Rules, ACaptureRunsNothingAndAllowsNoWaiting) {
  int stored = 0;
  void* memory = nullptr;
  cudaGraph_t graph = nullptr;
  cuda::check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed));
  cuda::check(start(store_by_thread, 1, 1, &stored));
  EXPECT_EQ(stored, 0);
  EXPECT_EQ(cudaStreamSynchronize(stream.get()), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaErrorStreamCaptureInvalidated);
  cuda::check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  EXPECT_EQ(cudaMalloc(&memory, 4), cudaErrorStreamCaptureUnsupported);
}

TEST_F(Rules, MemoryEndsWhereTheCardsDoes) {
  use_card(0);
  EXPECT_THROW(DeviceBuffer(std::int64_t{16} << 30), std::bad_alloc);
  const DeviceBuffer buffer(100);
  EXPECT_NE(cudaMemsetAsync(buffer.data(), 0, 101, stream.get()), cudaSuccess);
  EXPECT_NE(cudaMemcpyAsync(buffer.data() + 10, buffer.data(), 20, cudaMemcpyDefault, stream.get()), cudaSuccess);
}

TEST_F(Rules, TheLibraryKeepsToItsManual) {
  ASSERT_TRUE(cuda::load_cublas(machine().driver));
  const auto multiply = [&](const cuda::ProductShape& shape, std::int64_t offset = 0) {
    const cuda::LibraryHandle library = cuda::open_library();
    const DeviceBuffer in(1 << 16);
    const DeviceBuffer out(1 << 16);
    cuda::LibraryProduct(library.get(), shape, 0, nullptr)
        .enqueue(in.data() + offset, in.data(), nullptr, out.data(), {}, stream.get());
  };
  using cuda::forward_product;
  multiply(forward_product(Precision::fp8, 3, 32, 16));
  multiply(forward_product(Precision::int8, 3, 4, 4));
  EXPECT_THROW(multiply(forward_product(Precision::fp8, 3, 24, 16)), Unsupported);
  EXPECT_THROW(multiply(forward_product(Precision::int8, 3, 6, 4)), Unsupported);
  EXPECT_THROW(multiply({Precision::int8, {3, 4, 4}, {4, 4, 4, true}, {3, 4, 4}, Activation::relu}), Unsupported);
  EXPECT_THROW(multiply({Precision::int8, {4, 4, 4}, {4, 4, 4}, {4, 4, 4}}), Unsupported);        // not TN
  EXPECT_THROW(multiply({Precision::f16, {4, 8, 4}, {8, 4, 4}, {4, 4, 4}}), std::runtime_error);  // rows that overlap
  EXPECT_THROW(multiply(forward_product(Precision::f16, 3, 32, 16), 16), KernelFailure);          // misaligned
  EXPECT_THROW(multiply(forward_product(Precision::f32, 1000, 32, 16)), std::runtime_error);      // out of bounds
  use_card(1);
  EXPECT_THROW(multiply(forward_product(Precision::fp8, 3, 32, 16)), Unsupported);
}

}  // namespace
}  // namespace ffnbench::emulation

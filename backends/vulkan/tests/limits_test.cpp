// The devices that are here, taken for less than they are, so that small cases meet their limits.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "backend/staging.h"
#include "backend/tensor_storage.h"
#include "vulkan/device/recorded_work.h"
#include "vulkan/engine.h"
#include "vulkan/kernels/helper_programs.h"
#include "vulkan/kernels/operations.h"
#include "vulkan/tests/devices.h"

namespace ffnbench::vulkan {
namespace {

constexpr BlockType kGelu{"gelu", Activation::gelu, false};

TEST(Limits, WorkPastTheWorkgroupCountIsDispatchedInParts) {
  expect_right({{130, 250, 3, {}, true, Precision::f32}, {130, 250, 70, kGelu, true, Precision::f16}},
               [](Capabilities& device) { device.max_groups = 3; });
}

// Each has several panels of up weights, the last of them short, and copies in separate buffers.
TEST(Limits, WeightsPastOneAllocationAreCutIntoPanels) {
  expect_right({{100, 600, 2, {}, true, Precision::f32},
                {200, 600, 20, {}, true, Precision::f16},
                {200, 600, 20, {}, true, Precision::int8},
                {200, 600, 20, {}, true, Precision::q4_0}},
               [](Capabilities& device) { device.max_buffer_bytes = std::int64_t{400} << 10; });
}

TEST(Limits, SplitSumsLandInTheRightPanel) {
  expect_right({{600, 600, 20, kGelu, true, Precision::f16}},
               [](Capabilities& device) { device.max_buffer_bytes = std::int64_t{400} << 10; });
}

// A slice is 128 tokens in f32 and 320 otherwise, and the last is short.
TEST(Limits, TokensPastOneAllocationRunInSlices) {
  expect_right({{10, 20, 270, {}, true, Precision::f32, {}, Kernel::unfused},
                {10, 20, 330, {}, true, Precision::f16},
                {10, 20, 330, {}, true, Precision::int8}},
               [](Capabilities& device) { device.max_buffer_bytes = std::int64_t{80} << 10; });
}

TEST(Limits, DataPastTheStagingBufferTravelsInParts) {
  std::optional<Gpu> gpu;
  open_first(gpu);
  if (!gpu) return;
  const Case spec{kStagingBytes / 4 / 30, 1, 40};
  const Operands operands = make_operands(spec, 1);
  const std::unique_ptr<Engine> engine = make_engine(*gpu, {});
  TensorStorage x(*engine,
                  {.name = "x",
                   .role = Role::input,
                   .format = Format::f32,
                   .rows = spec.batch,
                   .columns = spec.d,
                   .contents = Contents::x},
                  kInputCount);
  x.fill(operands, nullptr);
  Matrix back(NumberFormat::f32, spec.batch, spec.d);
  x.download(1, spec.batch, spec.d, back.data());
  EXPECT_EQ(std::memcmp(back.data(), operands.inputs[1]->data(), back.bytes()), 0);
}

// No device offers bf16 this way. It tests the rounding that the bf16 matrix shaders share, where there are none.
TEST(Formats, Bf16IsWidenedAndNarrowed) {
  expect_right({{70, 130, 3, {}, true, Precision::bf16}, {70, 130, 40, {}, true, Precision::bf16, {}, Kernel::unfused}},
               [](Capabilities& device) {
                 device.bf16.reset();
                 device.precisions = {Precision::bf16};
               });
}

// No driver has this shape, so the validation layers speak up if a matrix shader is compiled.
TEST(Formats, F32NeedsNoMatrixShader) {
  expect_right({{70, 130, 3, {}, true, Precision::f32}}, [](Capabilities& device) {
    if (device.f16) device.f16->widest.depth = 24;
  });
}

TEST(Matrices, CanBeTurnedOffWhichIsAWarning) {
  std::vector<std::unique_ptr<Device>> devices;
  const Case spec{128, 128, 1, {}, false, Precision::f16};
  setenv("FFNBENCH_VULKAN_MATRICES", "0", 1);
  try {
    devices = open_devices();
  } catch (const std::exception& absent) {
    GTEST_SKIP() << kNoDevice << absent.what();
  }
  Device& device = *devices.front();
  for (const Knob& knob : device.offer(spec).knobs) {
    for (const std::string& option : knob.options) EXPECT_FALSE(option.starts_with("matrix")) << option;
  }
  EXPECT_EQ(device.monitor(spec)->warnings().size(), 1U);
  unsetenv("FFNBENCH_VULKAN_MATRICES");
  EXPECT_TRUE(device.monitor(spec)->warnings().empty());
}

// Two writes with no barrier between them. Run alone, by the test that expects the validation layers to complain.
TEST(Layers, DISABLED_Hazard) {
  const auto instance = std::make_shared<const Instance>();
  const PhysicalDevice physical(instance, instance->handle.enumeratePhysicalDevices().back());
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, physical.queue_family, 1, &priority);
  const auto features = vk::PhysicalDeviceVulkan12Features().setBufferDeviceAddress(vk::True);
  const vk::raii::Device device(physical.handle, vk::DeviceCreateInfo({}, queue, {}, {}, nullptr, &features));
  const Allocator allocator = make_allocator(physical, device);
  const Buffer buffer(allocator, device, 256, Residence::device);
  const vk::raii::CommandPool pool(device, vk::CommandPoolCreateInfo({}, physical.queue_family));
  const auto commands = device.allocateCommandBuffers({pool, vk::CommandBufferLevel::ePrimary, 1});
  commands.front().begin({});
  for (const std::uint32_t word : {1, 2}) commands.front().fillBuffer(buffer.handle(), 0, vk::WholeSize, word);
  commands.front().end();
}

}  // namespace
}  // namespace ffnbench::vulkan
